import { once } from 'node:events';
import { createServer } from 'node:net';
import { packagePath } from '../../package-files.ts';

export interface Askpass {
  /** Makes ssh put its questions here. */
  environment: NodeJS.ProcessEnv;
  close(): void;
}

/** The controller's end of shell/askpass.sh. `asker` is the id of the process that asks. */
export async function serveAskpass(
  path: string,
  answer: (question: string, asker: number) => string | undefined,
): Promise<Askpass> {
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    let request = '';
    socket.setEncoding('utf8').on('error', () => socket.destroy());
    socket.on('data', (text) => (request += String(text)));
    socket.on('end', () => {
      const reply = answer(request.slice(request.indexOf(' ') + 1), Number.parseInt(request, 10));
      socket.end(reply === undefined ? '' : `${reply}\n`);
    });
  });
  await once(server.listen(path), 'listening');
  return {
    environment: {
      SSH_ASKPASS: packagePath('lib/remote/shell/askpass.sh'),
      SSH_ASKPASS_REQUIRE: 'force',
      PROVISION_ASKPASS: path,
      PROVISION_NODE: process.execPath,
    },
    close: () => void server.close(),
  };
}

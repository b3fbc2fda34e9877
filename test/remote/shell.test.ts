import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { quote, shellScript } from '../../lib/remote/quote.ts';
import { ServedShell } from '../../lib/remote/shell.ts';
import { scratchFolder } from '../support/scratch.ts';

function serve(leaseSeconds = 45) {
  const child = spawn('/bin/sh', ['-c', shellScript('lib/remote/shell/serve.sh', 'marker', leaseSeconds)]);
  const { stdin, stdout, stderr } = child;
  const ended = once(child, 'close').then(([status]) => status);
  return { stdin, ended, shell: new ServedShell({ stdin, stdout, stderr, ended }, 'marker', () => stdin.end()) };
}

describe('the privileged shell', () => {
  it('answers requests in order, each with its own status and streams', async () => {
    const { shell } = serve();
    const replies = await Promise.all([shell.run('printf a; printf b >&2; exit 3'), shell.run('echo c')]);
    shell.close();
    expect(replies).to.eql([
      { status: 3, stdout: Buffer.from('a'), stderr: 'b' },
      { status: 0, stdout: Buffer.from('c\n'), stderr: '' },
    ]);
  });

  it('passes any bytes as a payload, and skips what a script leaves unread', async () => {
    const { shell } = serve();
    const payload = randomBytes(300_000);
    const [, echoed] = await Promise.all([shell.run('true', { payload }), shell.run('cat', { payload })]);
    shell.close();
    expect(echoed.stdout.equals(payload)).to.equal(true);
  });

  it('never runs half a script', async () => {
    const { stdin, ended } = serve();
    const witness = join(scratchFolder(), 'ran');
    stdin.end(`${'900 0'.padEnd(24)}touch ${quote(witness)}\n`);
    expect(await ended).to.equal(1);
    expect(existsSync(witness)).to.equal(false);
  });

  it('gives up its lock when the input stalls in the middle of a request', async () => {
    const { shell, stdin, ended } = serve(1);
    await shell.run('true', { takesLock: true });
    stdin.write(`${'900 0'.padEnd(24)}echo`);
    expect(await ended).to.equal(1);
  });

  it('fails every open request when the connection ends without an answer', async () => {
    const { shell } = serve();
    const results = await Promise.allSettled([shell.run('kill -9 $$'), shell.run('true')]);
    expect(results.map(({ reason }) => reason.message)).to.eql(Array(2).fill('the connection was lost'));
  });
});

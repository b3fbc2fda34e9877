import { randomBytes } from 'node:crypto';
import { NodeError } from '../errors.ts';
import type { Link } from './client.ts';
import { shellScript } from './quote.ts';
import { LEASE_FILE, LEASE_SECONDS, ServedShell, type Shell } from './shell.ts';
import type { RemoteProcess } from './transport.ts';

/** The login worked, but gave no root shell. */
export class NoRootError extends NodeError {}

const START_TIMEOUT_MS = 60_000;

/** Starts the node's one privileged shell, through sudo unless the login is root. */
export async function openRootShell(
  start: (command: string) => Promise<RemoteProcess & Link>,
  user: string,
  sudoPassword: string | undefined,
): Promise<Shell> {
  const marker = randomBytes(12).toString('hex');
  const server = `${shellScript('lib/remote/shell/serve.sh', marker, LEASE_SECONDS, LEASE_FILE)}\n`;
  const process = await start(launchCommand(user, marker, server, sudoPassword));
  await awaitReady(process, marker, user, sudoPassword).catch((error: unknown) => {
    process.close();
    throw error;
  });
  const shell = new ServedShell(process, marker, () => process.close());
  process.stdin.write(`${marker}-go\n${server}`);
  return shell;
}

// The login shell may be fish or csh, so the line has no backslash, no exclamation mark and one pair of single quotes.
function launchCommand(user: string, marker: string, server: string, sudoPassword: string | undefined): string {
  const bootstrap = [
    // In two words, so that a sudo error that quotes this command does not look like the signal.
    `printf %s%s ${marker} -ready`,
    `printf %s%s ${marker} -ready >&2`,
    `line=; until [ "$line" = ${marker}-go ]; do read -r line || exit; done`,
    `eval "$(head -c ${Buffer.byteLength(server)})"`,
  ].join('; ');
  const shell = `/bin/sh -c '${bootstrap}'`;
  if (user === 'root') return shell;
  return `env LC_ALL=C sudo ${sudoPassword === undefined ? '-n' : `-S -p ${marker}-password`} ${shell}`;
}

// Login noise on either stream ends at the ready signal. The password is sent only when asked for, and only once.
function awaitReady(process: RemoteProcess, marker: string, user: string, password: string | undefined): Promise<void> {
  return new Promise<void>((resolve, reject) => {
    const seen = { stdout: '', stderr: '' };
    let passwordSent = false;
    const deadline = setTimeout(() => {
      const remedy = `Check that \`sudo true\` returns promptly for ${user}, and that no login script waits for input.`;
      reject(new NoRootError('the login succeeded, but no root shell started', { remedy, output: seen.stderr }));
    }, START_TIMEOUT_MS).unref();

    const listener = (stream: 'stdout' | 'stderr') => (chunk: Buffer) => {
      seen[stream] += chunk.toString();
      const prompts = seen.stderr.split(`${marker}-password`).length - 1;
      if (prompts > 1) {
        reject(
          new NoRootError(`sudo refused the password of ${user}`, {
            remedy: 'Correct ssh.sudoPassword, or type it again with --ask-sudo-password.',
          }),
        );
      } else if (prompts === 1 && !passwordSent) {
        passwordSent = true;
        // sudo would take each further line as another attempt, which can lock the account.
        process.stdin.write(`${password?.split('\n')[0]}\n`);
      }
      if (seen.stdout.includes(`${marker}-ready`) && seen.stderr.includes(`${marker}-ready`)) {
        clearTimeout(deadline);
        process.stdout.off('data', onStdout);
        process.stderr.off('data', onStderr);
        resolve();
      }
    };
    const onStdout = listener('stdout');
    const onStderr = listener('stderr');
    process.stdout.on('data', onStdout);
    process.stderr.on('data', onStderr);
    void process.ended.then((status) => {
      clearTimeout(deadline);
      const output = `${seen.stdout}${seen.stderr}`.replaceAll(`${marker}-password`, '');
      reject((status === undefined && process.failureToStart?.()) || explainRefusal(user, status, output));
    });
  });
}

function explainRefusal(user: string, status: number | undefined, output: string): NoRootError {
  const grant = `add "${user} ALL=(ALL) NOPASSWD: ALL" to a file in /etc/sudoers.d`;
  if (status === undefined) {
    return new NoRootError('the connection was lost after the login', { remedy: 'Run the command again.', output });
  }
  if (/must have a tty/.test(output)) {
    return new NoRootError('sudo demands a terminal (requiretty)', {
      remedy: `Add "Defaults:${user} !requiretty" to a file in /etc/sudoers.d on the node.`,
    });
  }
  if (/password is required|authentication is required/.test(output)) {
    return new NoRootError(`${user} may not use sudo without a password`, {
      remedy: `If ${user} has a sudo password, set ssh.sudoPassword or use --ask-sudo-password; otherwise ${grant} on the node.`,
    });
  }
  // The last wording is that of sudo-rs.
  if (/not in the sudoers|not allowed to|may not run sudo|afraid I can't do that/.test(output)) {
    return new NoRootError(`${user} has no sudo right to start a shell`, { remedy: `On the node, ${grant}.` });
  }
  if (/password has expired|password change required/i.test(output)) {
    return new NoRootError(`the password of ${user} has expired`, { remedy: 'Log in with ssh once, and change it.' });
  }
  if (status === 127 && user !== 'root') {
    return new NoRootError('sudo is not installed', { remedy: 'Install sudo on the node, or set ssh.user to root.' });
  }
  return new NoRootError(`no root shell could be started (exit status ${status})`, {
    remedy: `Check that ${user} can log in and run \`${user === 'root' ? '' : 'sudo '}/bin/sh\` on the node.`,
    output,
  });
}

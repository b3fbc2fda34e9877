import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import { packagePath } from '../../package-files.ts';
import { type Child, startDetached } from '../child.ts';
import type { Credentials, SshClient } from '../client.ts';
import { localShell } from '../config/account.ts';
import { cannotConnect, noSession } from '../failures.ts';
import type { Login } from '../login.ts';
import { commandLine } from '../quote.ts';
import { LoginRefusedError, nothingOffered } from '../refusal.ts';
import { literal, loginArguments } from './arguments.ts';
import { serveAskpass } from './askpass.ts';
import { answer, explainFailure } from './dialogue.ts';
import { privatePath } from './workspace.ts';

// ConnectTimeout ends with the key exchange. This leaves time to touch a FIDO key.
const DEADLINE_SECONDS = 60;
const SSH_FAILED = 255;

interface Running extends Child {
  stdout: PassThrough;
  stderr: PassThrough;
  readLog(): string;
}

type Launch = (args: string[]) => [program: string, args: string[]];

/** The system's ssh: one process a login. */
export const opensshClient: SshClient = {
  async start(login, command, credentials) {
    // A shared connection of the user's would go around the inventory's keys and known hosts.
    const ssh = await logIn(login, credentials, (args) => ['ssh', [...args, '-S', 'none', '--', login.alias, command]]);
    return {
      stdin: ssh.process.stdin,
      stdout: ssh.stdout,
      stderr: ssh.stderr,
      ended: ssh.ended.then((status) => (status === SSH_FAILED ? undefined : status)),
      failureToStart() {
        const [refusal] = /open failed|exec request failed/.exec(ssh.readLog()) ?? [];
        return refusal === undefined ? undefined : noSession(refusal);
      },
      close: () => ssh.close(),
    };
  },
  async share(login, credentials) {
    const socket = literal(privatePath());
    const ssh = await logIn(login, credentials, (args) => [
      '/bin/sh',
      [packagePath('lib/remote/shell/tether.sh'), 'ssh', ...args, '-MN', '-S', socket, '--', login.alias],
    ]);
    // Where the shared connection is gone, ssh would make one of its own.
    const relay = ['ssh', '-F', '/dev/null', '-o', 'ProxyCommand=false', '-S', socket];
    return {
      relayCommand: ({ host, port }) => commandLine(...relay, '-W', `[${host}]:${port}`, 'jump-host'),
      ended: ssh.ended,
      close: () => ssh.close(),
    };
  },
};

// ssh puts the agent's keys before a named file, and a full agent would use up MaxAuthTries. So the named go alone first.
async function logIn(login: Login, credentials: Credentials, launch: Launch): Promise<Running> {
  if (login.namesKeys && login.agent !== undefined && !login.identitiesOnly) {
    try {
      return await attempt({ ...login, identitiesOnly: true }, credentials, launch);
    } catch (error) {
      if (!(error instanceof LoginRefusedError) || error.refusal.offeredPassword) throw error;
    }
  }
  return attempt(login, credentials, launch);
}

async function attempt(login: Login, credentials: Credentials, launch: Launch): Promise<Running> {
  const log = privatePath();
  const signal = randomBytes(12).toString('hex');
  const readLog = (): string => (existsSync(log) ? readFileSync(log, 'utf8') : '');
  const dialogue = { ...credentials, login, refusal: nothingOffered(), readLog };
  let failure: unknown;
  const abort = (error: unknown): undefined => {
    failure ??= error;
    ssh.close();
  };
  const askpass = await serveAskpass(privatePath(), (question, asker) => {
    try {
      // An ssh inside a ProxyCommand comes here too, and must get neither this node's password nor a yes.
      return asker === ssh.process.pid ? answer(dialogue, question) : undefined;
    } catch (error) {
      return abort(error);
    }
  });
  const environment = { ...process.env, ...askpass.environment, SHELL: localShell() };
  const ssh: Child = startDetached(...launch(loginArguments(login, log, signal)), environment);
  const stdout = new PassThrough();
  const stderr = ssh.process.stderr.pipe(new PassThrough());
  const deadline = setTimeout(
    () => abort(cannotConnect(login, `the login took more than ${DEADLINE_SECONDS} s`)),
    DEADLINE_SECONDS * 1000,
  );
  const isIn = await Promise.race([pipeAfter(`${signal}\n`, ssh.process.stdout, stdout), ssh.ended.then(() => false)]);
  clearTimeout(deadline);
  askpass.close();
  if (!isIn) throw failure ?? explainFailure(dialogue, ssh.complaints());
  return { ...ssh, stdout, stderr, readLog };
}

function pipeAfter(signal: string, source: Readable, target: Writable): Promise<true> {
  return new Promise((resolve) => {
    let seen = Buffer.alloc(0);
    const listen = (chunk: Buffer): void => {
      seen = Buffer.concat([seen, chunk]);
      if (!seen.includes(signal)) return;
      target.write(seen.subarray(seen.indexOf(signal) + signal.length));
      source.off('data', listen).pipe(target);
      resolve(true);
    };
    source.on('data', listen);
  });
}

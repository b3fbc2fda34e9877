import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import fc from 'fast-check';
import { quote, shellScript } from '../../lib/remote/quote.ts';
import { NO_LEASE, ServedShell } from '../../lib/remote/shell.ts';
import { waitFor } from '../lab/harness/wait-for.ts';
import { scratchFolder } from '../support/scratch.ts';

function serveWith(program, leaseSeconds = 45, leaseFile = join(scratchFolder(), 'lease')) {
  const server = shellScript('lib/remote/shell/serve.sh', 'marker', leaseSeconds, leaseFile);
  const child = spawn(program, ['-c', server], { argv0: 'sh', detached: true });
  const { stdin, stdout, stderr, pid } = child;
  const ended = once(child, 'close').then(([status]) => status);
  stdin.on('error', () => {});
  return { stdin, ended, pid, shell: new ServedShell({ stdin, stdout, stderr, ended }, 'marker', () => stdin.end()) };
}

async function takeLock(shell) {
  const file = join(scratchFolder(), 'lock');
  expect(await shell.run(`exec 9>${quote(file)}; flock 9`, { takesLock: true })).to.include({ status: 0 });
  return file;
}

// Debian's /bin/sh is dash; most others' is bash.
for (const program of ['/bin/sh', '/bin/bash'])
  describe(`the privileged shell, as ${program}`, () => {
    const serve = (leaseSeconds) => serveWith(program, leaseSeconds);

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

    it('passes any text in a script, short or long', async () => {
      const { shell } = serve();
      const word = fc.string({ unit: fc.constantFrom(...Array.from('\n\t\\\'"$` a\u0001\u007f\u0081\u0088é€😀')) });
      const roundTrip = fc.asyncProperty(word, fc.constantFrom(0, 1960, 70_000), async (text, padding) => {
        const { stdout } = await shell.run(`#${' '.repeat(padding)}\nprintf %s ${quote(text)}\n\n`);
        expect(String(stdout)).to.equal(text);
      });
      await fc.assert(roundTrip, { seed: 9 }).finally(() => shell.close());
    });

    for (const bytes of [900, 90_000]) {
      it(`never runs half of a script of ${bytes} bytes`, async () => {
        const { stdin, ended } = serve();
        const witness = join(scratchFolder(), 'ran');
        stdin.end(`${bytes} 0\ntouch ${quote(witness)}\n`);
        await ended;
        expect(existsSync(witness)).to.equal(false);
      });
    }

    const stalls = { 'between requests': '', 'in a short script': '900 0\necho', 'in a long script': '90000 0\necho' };
    for (const [where, start] of Object.entries(stalls)) {
      it(`gives up its lock when the input stalls ${where}`, async () => {
        const { shell, stdin } = serve(1);
        const lock = await takeLock(shell);
        stdin.write(start);
        await waitFor('the lock to be free', () => execa`flock --nonblock ${lock} true`);
        shell.close();
      });
    }

    it('holds the lock in no other process', async () => {
      const { shell, pid, ended } = serve(6000);
      const lock = await takeLock(shell);
      await waitFor('the watchdog', () => execa`pgrep --pgroup ${pid} --exact sleep`);
      process.kill(pid, 'SIGKILL');
      try {
        await waitFor('the lock to be free', () => execa`flock --nonblock ${lock} true`);
        await ended;
      } finally {
        process.kill(-Number(pid), 'SIGKILL');
      }
    });

    it('leaves no process behind', async () => {
      const { shell, pid } = serve(6000);
      await takeLock(shell);
      const living = async () => (await execa({ reject: false })`pgrep --pgroup ${pid} --runstates R,S,D -l`).stdout;
      await waitFor('the watchdog', async () => (await living()).includes('sleep'));
      shell.close();
      await waitFor('all its processes to end', async () => (await living()) === '');
    });

    it('fails every open request when the connection ends without an answer', async () => {
      const { shell } = serve();
      const results = await Promise.allSettled([shell.run('kill -9 $$', { takesLock: true }), shell.run('true')]);
      expect(results.map(({ reason }) => reason.message)).to.eql(Array(2).fill('the connection was lost'));
    });
  });

describe('the lease on a lock', () => {
  it('is a condition of the lock', async () => {
    const { shell } = serveWith('/bin/sh', 45, join(scratchFolder(), 'no/such/folder'));
    const lock = join(scratchFolder(), 'lock');
    const { status } = await shell.run(`exec 9>${quote(lock)}; flock 9`, { takesLock: true });
    await execa`flock --nonblock ${lock} true`.finally(() => shell.close());
    expect(status).to.equal(NO_LEASE);
  });

  it('holds through a request that outlasts it, and while heartbeats come', async () => {
    const { shell, stdin } = serveWith('/bin/sh', 2);
    const lock = await takeLock(shell);
    const heartbeat = setInterval(() => stdin.write('0 0\n'), 100);
    const slowRequest = await shell.run('sleep 3.5');
    const contender = await execa({ reject: false })`flock --wait 3.5 ${lock} true`;
    clearInterval(heartbeat);
    shell.close();
    expect([slowRequest.status, contender.exitCode]).to.eql([0, 1]);
  });
});

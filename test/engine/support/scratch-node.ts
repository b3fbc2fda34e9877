// A node without SSH or systemd: a scratch folder, mounted over /var/lib, /run and /srv in a namespace where all else is
// read-only. The engine's real scripts run in it, so tests of transactions take milliseconds.
import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { NodeError } from '../../../lib/errors.ts';
import { shellScript } from '../../../lib/remote/quote.ts';
import { LEASE_FILE, ServedShell } from '../../../lib/remote/shell.ts';

export const QUICK_KEPT_RUNS = 3;
export const isRoot = process.getuid?.() === 0;
const UNSHARE = isRoot ? ['--mount'] : ['--mount', '--map-root-user'];
const ENTER = isRoot ? ['--mount'] : ['--mount', '--user', '--preserve-credentials'];
const SHORTCUTS = readFileSync(new URL('shortcuts.sh', import.meta.url), 'utf8');
const STAND_INS = {
  'systemd-run': '#!/bin/sh\nshift 4\nexec setsid --wait "$@" </dev/null >/dev/null\n',
  systemctl: '#!/bin/sh\n[ "$1" != is-system-running ] || echo running\n',
  // The root file system is this machine's, and no scratch node writes to it.
  sync: '#!/bin/sh\n[ "$1" = --file-system ] || exec /bin/sync "$@"\n',
  'shortcuts.sh': SHORTCUTS,
};

export const hasNamespaces = !(await execa('unshare', [...UNSHARE, 'true'], { reject: false })).failed;
if (!hasNamespaces) console.log('Left out: the tests on scratch nodes, which need root or user namespaces.');
else if (!isRoot) console.log('Left out: the tests that give files to other users, which need root.');

// Memory is the fastest place for thousands of small files.
const root = mkdtempSync(join(existsSync('/dev/shm') ? '/dev/shm' : tmpdir(), 'provision-test-'));
process.on('exit', () => rmSync(root, { recursive: true, force: true }));

export function newFolder() {
  return mkdtempSync(join(root, 'node-'));
}

export class ScratchNode {
  readonly folder = newFolder();
  isReachable = true;
  #holder;
  #shells = new Set<ServedShell>();
  #idle: ServedShell[] = [];
  #processes: ChildProcess[] = [];
  #options;

  /** `shared` is at /mnt. `isQuick` takes the shortcuts, and keeps fewer runs. */
  static async start(options: { shared: string; isQuick?: boolean; leaseSeconds?: number }) {
    const node = new ScratchNode();
    node.#options = options;
    for (const place of ['var/lib', 'run', 'srv']) mkdirSync(node.path(place), { recursive: true, mode: 0o755 });
    for (const [name, script] of Object.entries(STAND_INS)) node.write(`/usr/local/sbin/${name}`, script, 0o755);
    node.reboot();
    node.write('/proc/uptime', '1000.00 0.00\n');
    const script = new URL('node.sh', import.meta.url).pathname;
    node.#holder = spawn('unshare', [...UNSHARE, 'sh', script, node.folder, options.shared], {
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    await once(node.#holder.stdout, 'data');
    return node;
  }

  path(path) {
    return join(this.folder, path);
  }

  read(path) {
    return existsSync(this.path(path)) ? readFileSync(this.path(path), 'utf8') : undefined;
  }

  write(path, content, mode = 0o644) {
    if (content === undefined) return rmSync(this.path(path), { recursive: true, force: true });
    mkdirSync(dirname(this.path(path)), { recursive: true });
    writeFileSync(this.path(path), content, { mode });
  }

  reboot() {
    this.write('/proc/sys/kernel/random/boot_id', `${randomUUID()}\n`);
  }

  /** Runs a script on the node, and gives its output. Throws when it fails. */
  exec(script) {
    const { status, stdout, stderr } = spawnSync('nsenter', this.#entering(script), { encoding: 'utf8' });
    if (status !== 0) throw new Error(`${script} ended with ${status}: ${stdout}${stderr}`);
    return stdout.trimEnd();
  }

  async openShell() {
    if (!this.isReachable) throw new NodeError('no route to host');
    if (!this.#options.isQuick) return this.#serve('');
    const shell = this.#idle.pop() ?? this.#serve(SHORTCUTS);
    return {
      run: (script, options = {}) =>
        shell.run(`. /usr/local/sbin/shortcuts.sh\n${shortened(script).replace('systemd-run', 'launch')}`, {
          ...options,
          payload: options.payload && Buffer.from(shortened(options.payload.toString('latin1')), 'latin1'),
        }),
      close: () =>
        void shell.run('exec 7>&- 9>&-', { takesLock: true }).then(
          () => this.#idle.push(shell),
          () => {},
        ),
    };
  }

  /** Resolves once the shells that were closed have let go of their locks. */
  async settle() {
    await Promise.all([...this.#shells].map((shell) => shell.run('true', { takesLock: true })));
  }

  /** Ends the connections, as the death of a controller does. A request in flight goes on. */
  dropShells() {
    for (const shell of this.#shells) shell.close();
  }

  /** Ends the shells themselves, as the end of a login session does. */
  killShells() {
    for (const child of this.#processes) child.kill('SIGKILL');
  }

  stop() {
    this.dropShells();
    this.#holder.stdin.end();
  }

  #entering(script) {
    return ['--target', String(this.#holder.pid), ...ENTER, 'sh', '-c', script];
  }

  #serve(prelude) {
    const server = shellScript('lib/remote/shell/serve.sh', 'marker', this.#options.leaseSeconds ?? 45, LEASE_FILE);
    const child = spawn('nsenter', this.#entering(`${prelude}\n${server}`));
    const { stdin, stdout, stderr } = child;
    stdin.on('error', () => {});
    const ended = once(child, 'exit').then(([status]) => status);
    const shell = new ServedShell({ stdin, stdout, stderr, ended }, 'marker', () => stdin.end());
    this.#shells.add(shell);
    this.#processes.push(child);
    return shell;
  }
}

// Of the same length, since a request says how long its files are.
function shortened(text) {
  return text.replace('kept_runs=20', `kept_runs=0${QUICK_KEPT_RUNS}`);
}

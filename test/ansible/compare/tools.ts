// Starts each tool on the twins, and gives its outcome in one shape.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { provision } from '../../support/cli.ts';
import { inventoryFile, scratchFolder } from '../../support/scratch.ts';
import { ansible, script } from './images.ts';
import type { Trial } from './trial.ts';
import type { Twins } from './twins.ts';

export interface Run {
  /** Why it failed, if it did. */
  failure?: string;
  changes: { node: string; task: string; resource?: string; action?: string; irreversible?: boolean }[];
  /** What `debug` printed, as "TASK: TEXT". */
  messages: { node: string; message: string }[];
  durationMs: number;
}

export const PLUGINS = join(import.meta.dirname, 'plugins');
// Lookups and `fetch` work on the controller, which is this machine.
const READ_ONLY = ['unshare', '--mount', 'sh', script('read-only.sh')];

/** Writes all that Ansible prints to `log`. */
export async function runAnsible(trial: Trial, { nodes, ssh }: Twins, log: string): Promise<Run> {
  const hosts = Object.fromEntries(nodes.map(({ name, address }) => [name, { ansible_host: address }]));
  const home = scratchFolder({ 'hosts.yaml': { all: { hosts } }, 'vars.json': JSON.stringify(trial.vars), events: '' });
  const settings = join(dirname(trial.playbook), 'ansible.cfg');
  const sockets = scratchFolder();
  // The first line of ansible-playbook names the folder in which it was built.
  const program = ['python', 'ansible-playbook'].map((name) => join(ansible.folder, 'conda/bin', name));
  const [wrapper, ...args] = [...READ_ONLY, ...program, '-v', '-i', 'hosts.yaml', '-e', '@vars.json', trial.playbook];
  const result = await execa(wrapper, args, {
    cwd: home,
    stdin: 'ignore',
    all: true,
    reject: false,
    extendEnv: false,
    env: {
      PATH: '/usr/bin:/bin',
      HOME: home,
      LC_ALL: 'C.UTF-8',
      COMPARE_EVENTS: join(home, 'events'),
      ANSIBLE_CONFIG: existsSync(settings) ? settings : undefined,
      ANSIBLE_CALLBACK_PLUGINS: PLUGINS,
      ANSIBLE_ROLES_PATH: trial.rolesPath.join(':') || undefined,
      ANSIBLE_BECOME: 'true',
      ANSIBLE_FORKS: '50',
      ANSIBLE_TIMEOUT: '90',
      ANSIBLE_PIPELINING: 'true',
      ANSIBLE_DEPRECATION_WARNINGS: 'false',
      ANSIBLE_PYTHON_INTERPRETER: '/usr/bin/python3',
      ANSIBLE_REMOTE_USER: ssh.user,
      ANSIBLE_PRIVATE_KEY_FILE: ssh.identityFile,
      ANSIBLE_SSH_COMMON_ARGS: `-F none -o UserKnownHostsFile=${ssh.knownHosts}`,
      ANSIBLE_SSH_CONTROL_PATH_DIR: sockets,
    },
  });
  await execa({ reject: false })`find ${sockets} -type s -exec ssh -F none -S {} -O exit any ;`;
  save(log, result.all);
  const lines = readFileSync(join(home, 'events'), 'utf8').split('\n').filter(Boolean);
  const events = lines.map((line) => JSON.parse(line));
  const last = events.findLast((event) => event.failure);
  const cause = last ? `${last.task}: ${textOf(last.failure)}` : result.stderr.slice(-600);
  return {
    failure: result.failed ? cause || result.shortMessage : undefined,
    changes: events.filter(({ changed }) => changed).map(({ node, task }) => ({ node, task })),
    messages: events
      .filter((event) => 'printed' in event)
      .map(({ node, task, variable, printed }) => ({
        node,
        message: `${task}: ${variable ? `${variable}: ` : ''}${textOf(printed)}`,
      })),
    durationMs: result.durationMs,
  };
}

/** `command` is `validate`, `plan` or `apply`. */
export function runProvision(command: string, trial: Trial, twins: Twins, log: string) {
  const vars = Object.entries(trial.vars).flatMap(([name, value]) => ['--var', `${name}=${textOf(value)}`]);
  const args = [command, '--ansible', trial.playbook, ...vars, ...(command === 'apply' ? ['--yes'] : [])];
  return provisionRun(args, trial, twins, log);
}

/** Undoes every run that the nodes remember. */
export async function rollBack(trial: Trial, twins: Twins, log: string) {
  const { stdout } = await provision('history --json', inventoryOf(twins));
  const [first] = JSON.parse(stdout).runs.toSorted((a, b) => a.startedAt.localeCompare(b.startedAt));
  return provisionRun(['rollback', ...(first ? [first.run] : []), '--yes'], trial, twins, log);
}

async function provisionRun(args: string[], trial: Trial, twins: Twins, log: string): Promise<Run> {
  const env = { ANSIBLE_ROLES_PATH: trial.rolesPath.join(':') || undefined, PROVISION_DEBUG: '1' };
  const result = await provision([...args, '--json'], inventoryOf(twins), { env, wrapper: READ_ONLY });
  save(log, result.all);
  const {
    nodes = [],
    notes = [],
    errors = [],
    stopped,
  } = result.stdout.startsWith('{') ? JSON.parse(result.stdout) : {};
  const causes = [
    ...errors.map(({ place, message }) => [place, message].filter(Boolean).join(': ')),
    ...nodes.filter(({ error }) => error).map(({ error, output }) => [error, output].filter(Boolean).join('\n')),
  ];
  const cause = [...new Set(causes)].join('\n') || stopped?.message || result.stderr.slice(0, 1500);
  return {
    failure: result.failed ? cause || result.shortMessage : undefined,
    changes: nodes.flatMap(({ name, changes = [] }) => changes.map((change) => ({ node: name, ...change }))),
    messages: notes
      .filter(({ message }) => message.includes(': '))
      .flatMap(({ message, nodes: names }) => names.map((node) => ({ node, message }))),
    durationMs: result.durationMs,
  };
}

function inventoryOf({ nodes, ssh }: Twins) {
  return inventoryFile({ ssh: { ...ssh, hostKeyPolicy: 'strict' }, nodes });
}

function textOf(value: unknown) {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

function save(log: string, text: string) {
  mkdirSync(dirname(log), { recursive: true });
  writeFileSync(log, `${text}\n`);
}

import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { execa } from 'execa';
import { Connector } from '../../lib/remote/connector.ts';
import { commandLine } from '../../lib/remote/quote.ts';
import { publicKeyOf, withHome } from '../remote/support.ts';
import { PROVISION, provision } from '../support/cli.ts';
import { inventoryFile, scratchFolder } from '../support/scratch.ts';
import { attachLab } from './harness/index.ts';

export const lab = attachLab();
export const NODE = lab.node('lb-1').address;

const LOGIN = { user: 'ops', identityFile: lab.identityFile, knownHosts: lab.knownHostsFile };
// Only something to write. Tests that run beside these restart the real proxy, and read its log.
const UNUSED_PROXY = 'http://127.0.0.1:3128';
let serial = 0;

/** Declares the same tests once for each transport. They get the helpers of `over`. */
export function describeBoth(title, declare) {
  for (const transport of ['ssh2', 'openssh']) describe(`${title}, over ${transport}`, () => declare(over(transport)));
}

/** `ssh` holds the inventory's keys that differ from the lab's login. One that is undefined is left out. */
export function over(transport) {
  const inventoryOf = (ssh = {}, names = ['lb-1']) => ({
    ssh: { ...LOGIN, transport, ...ssh },
    nodes: names.map((name) => ({ name, address: lab.node(name).address, roles: [] })),
    proxy: { http: UNUSED_PROXY, https: UNUSED_PROXY },
  });
  return {
    inventoryOf,
    plan: (ssh?, { names = ['lb-1'], ...env } = {}) => provision('plan', inventoryOf(ssh, names), { env }),

    /** Changes the node through this login, and finds the change there. */
    async expectApplied(ssh) {
      const inventory = inventoryOf(ssh);
      const domain = `.change-${++serial}.test`;
      const { exitCode, all } = await provision('apply', {
        ...inventory,
        proxy: { ...inventory.proxy, noProxy: domain },
      });
      expect(exitCode, all).to.equal(0);
      expect((await lab.exec('lb-1', "su - ops -c 'printenv no_proxy'")).stdout).to.include(domain);
    },

    /** Gives `work` a function that opens a root shell on lb-1, inside this process. */
    async withShells(ssh, work) {
      const connector = withHome(scratchFolder(), () => new Connector());
      const target = { ...LOGIN, host: NODE, transport, hostKeyPolicy: 'strict', ...ssh };
      try {
        await work(() => connector.open(target));
      } finally {
        connector.close();
      }
    },
  };
}

/** Runs on a pseudo-terminal. `dialogue` lists each expected question with what to type. */
export async function atTerminal(args, inventory, dialogue, TERM = 'dumb') {
  const command = commandLine(process.execPath, PROVISION, ...args.split(' '), '-i', inventoryFile(inventory));
  const env = { PATH: process.env.PATH, HOME: scratchFolder(), TERM };
  const run = execa('script', ['-qec', `stty columns 120 rows 40; ${command}`, '/dev/null'], {
    env,
    extendEnv: false,
    reject: false,
    timeout: 30_000,
  });
  const unanswered = [...dialogue];
  let screen = '';
  run.stdout.on('data', (chunk) => {
    screen += chunk;
    if (!unanswered[0]?.[0].test(screen)) return;
    screen = '';
    run.stdin.write(`${unanswered.shift()[1]}\r`);
  });
  const { exitCode, stdout } = await run;
  expect(unanswered, stdout).to.eql([]);
  return { exitCode, all: stdout };
}

/** A plan lists the proxy's files only after it has read the node as root. */
export function expectEntered({ exitCode, all }) {
  expect(exitCode, all).to.equal(0);
  expect(all).to.include('/etc/profile.d/');
}

/** Exit 1 and one message that matches every pattern, with no stack trace. */
export function expectFailure({ exitCode, all, stderr }, ...patterns) {
  expect(exitCode, all).to.equal(1);
  expect(stderr.match(/^error: /gm), all).to.have.length(1);
  expect(all).not.to.match(/internal error|^\s+at .*:\d+/m);
  for (const pattern of patterns) expect(stderr.slice(stderr.search(/^error: /m))).to.match(pattern);
}

/** Starts one more sshd on a node, with these lines before its usual settings. */
export async function startSshd(lines = [], name = 'lb-1') {
  const port = 2200 + ++serial;
  const file = `/run/sshd-${port}`;
  await lab.exec(
    name,
    `cat - /etc/ssh/sshd_config >${file}.conf &&
    systemd-run --quiet --service-type=notify /usr/sbin/sshd -D -p ${port} -f ${file}.conf -E ${file}.log`,
    { input: `${lines.join('\n')}\n` },
  );
  const count = async (pattern) =>
    (await lab.exec(name, `cat ${file}.log`)).stdout.split('\n').filter((line) => pattern.test(line)).length;
  return { port, address: `${lab.node(name).address}:${port}`, count };
}

/** Makes a user on lb-1 who has the lab's key. `setUp` runs as root, with the name in $user. */
export async function addUser(setUp = '', sudo = 'NOPASSWD: ALL') {
  const user = `user${++serial}`;
  await lab.exec(
    'lb-1',
    `set -e; user=${user}; useradd -m -s /bin/bash $user; cd /home/$user; cp -r ~ops/.ssh .
    echo "$user ALL=(ALL) ${sudo}" >/etc/sudoers.d/$user\n${setUp}\nchown -R $user: .`,
  );
  return user;
}

/** Lets ops in with this key too. */
export async function authorize(file, names = ['lb-1']) {
  const input = `${publicKeyOf(file)}\n`;
  await Promise.all(names.map((name) => lab.exec(name, 'cat >>~ops/.ssh/authorized_keys', { input })));
  return file;
}

/** Copies a file to lb-1, and gives its path there. */
export async function upload(file) {
  const path = `/run/upload-${++serial}`;
  await lab.exec('lb-1', `umask 077; cat >${path}`, { input: readFileSync(file) });
  return path;
}

export function hostKeyOf(name) {
  const line = readFileSync(lab.knownHostsFile, 'utf8')
    .split('\n')
    .find((entry) => entry.startsWith(`${name},`));
  return line.split(' ').slice(1, 3).join(' ');
}

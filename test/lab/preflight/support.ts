import { expect } from 'chai';
import { provisionJson } from '../../support/cli.ts';
import { attachLab } from '../harness/index.ts';

export const lab = attachLab();
export const ALL = lab.nodes.map(({ name }) => name);
export const KUBELETS = ALL.filter((name) => !name.startsWith('lb-'));

export const onEach = (names, script) => Promise.all(names.map((name) => lab.exec(name, script)));

/** Shows the node another text in a file of the kernel, which all containers share. */
export const cover = (path, text) => `f=$(mktemp -p /run) && printf '${text}\\n' >$f && mount --bind $f ${path}`;

export const UUID_FILE = '/sys/class/dmi/id/product_uuid';

/** What a container lacks of a real machine. The host may keep the controllers in cgroup v1, and may have swap. */
export const LIKE_A_MACHINE = [
  cover('/sys/fs/cgroup/cgroup.controllers', 'cpuset cpu io memory pids'),
  cover('/proc/swaps', 'Filename Type Size Used Priority'),
  `mount -t tmpfs none /sys/class && mkdir -p /sys/class/dmi/id && cat /proc/sys/kernel/random/uuid >${UUID_FILE}`,
  // Where that folder is missing, /sys is a tmpfs of the container's own.
  '{ [ -d /sys/module ] || { mount -o remount,bind,rw /sys && mkdir /sys/module; }; }',
  'mount -t tmpfs none /sys/module && mkdir /sys/module/{overlay,br_netfilter,nf_conntrack}',
  'echo 1 >/proc/sys/net/ipv4/ip_forward',
].join(' && ');

/** The findings of each status as "check: message (nodes)". */
export async function preflight(inventory, flags = '') {
  const { checks, nodes, ok, exitCode } = await provisionJson(`check --preflight ${flags}`.trim(), inventory);
  const having = (wanted) =>
    checks
      .filter(({ status }) => status === wanted)
      .map(({ check, message, nodes: names }) => `${check}: ${message} (${names.join(', ')})`);
  const errors = nodes.filter(({ error }) => error);
  const isSound = having('failed').length + errors.length === 0;
  expect([ok, exitCode]).to.eql([isSound, isSound ? 0 : 1]);
  for (const { status, remedy } of checks) if (status === 'failed') expect(remedy).to.be.a('string');
  return { passed: having('ok'), skipped: having('skipped'), failed: having('failed'), errors };
}

/** Each line matches one of the texts or patterns, and the other way round. */
export function expectExactly(lines, wanted) {
  const fits = (line, pattern) => (typeof pattern === 'string' ? line === pattern : pattern.test(line));
  const unexpected = lines.filter((line) => !wanted.some((pattern) => fits(line, pattern)));
  const missing = wanted.filter((pattern) => !lines.some((line) => fits(line, pattern))).map(String);
  expect({ unexpected, missing }).to.eql({ unexpected: [], missing: [] });
}

/** Listeners and folders of a check. */
export async function leftoversOn(names) {
  const script = "pgrep -af '[s]ystemd-socket-activate|[p]rovision-preflight-'; ls /run | grep '^provision-[pr]'; true";
  return (await onEach(names, script)).map(({ stdout }) => stdout).join('');
}

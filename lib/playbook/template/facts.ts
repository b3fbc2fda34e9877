import { flag, integer, list, object, type Static, text } from '../../document/fields.ts';
import { defineFact } from '../../engine/task.ts';
import { osRelease } from '../../remote/os-release.ts';
import { allProbes, mapProbe, probe } from '../../remote/probe.ts';
import { shellScript } from '../../remote/quote.ts';

const word = text({ minLength: 0 });
const amount = integer(0, Number.MAX_SAFE_INTEGER);

const schema = object({
  hostname: word,
  os: object({ id: word, family: word, version: word, codename: word }),
  kernel: word,
  architecture: word,
  cpus: amount,
  memory_mb: amount,
  swap_mb: amount,
  addresses: list(text()),
  package_manager: word,
  reboot_required: flag(),
  runs_kubelet: flag(),
});

export type SystemFacts = Static<typeof schema>;

/** `facts` in templates. */
export const system = defineFact({
  name: 'system',
  schema,
  probe: mapProbe(
    allProbes([osRelease, probe(shellScript('lib/playbook/template/shell/facts.sh'), String)]),
    parseFacts,
  ),
  assume({ name, address }) {
    const usual = 'kernel 6.1.0\narchitecture x86_64\ncpus 2\nmanager apt-get';
    const os = { id: 'debian', like: '', version: '12', codename: 'bookworm' };
    const facts = { ...parseFacts([os, usual]), hostname: name, memory_mb: 4096, addresses: [address] };
    assumed.add(facts);
    return facts;
  },
});

const assumed = new WeakSet<SystemFacts>();

export function areAssumed(facts: SystemFacts | undefined): boolean {
  return facts !== undefined && assumed.has(facts);
}

function parseFacts([{ id, like, version, codename }, output]: [
  ReturnType<typeof osRelease.parse>,
  string,
]): SystemFacts {
  const all = (key: string): string[] =>
    [...output.matchAll(new RegExp(`^${key} (.*)$`, 'gm'))].map(([, value = '']) => value);
  const one = (key: string): string => all(key)[0] ?? '';
  const megabytes = (key: string): number => Math.floor((Number.parseInt(one(key), 10) || 0) / 1024);
  const kin = `${id} ${like}`;
  const family = Object.entries({ debian: /debian|ubuntu/, redhat: /rhel|fedora|centos/, suse: /suse/ }).find(
    ([, test]) => test.test(kin),
  );
  return {
    hostname: one('hostname'),
    os: { id, family: family?.[0] ?? id, version, codename },
    kernel: one('kernel'),
    architecture: one('architecture'),
    cpus: Number(one('cpus')),
    memory_mb: megabytes('MemTotal:'),
    swap_mb: megabytes('SwapTotal:'),
    addresses: one('addresses').split(' ').filter(Boolean),
    package_manager: one('manager').replace('-get', ''),
    reboot_required: one('reboot') === 'required',
    runs_kubelet: one('kubelet') === 'running',
  };
}

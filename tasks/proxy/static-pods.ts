import { parse } from 'yaml';
import { attempt, failed, type Finding, passed, type Probe, probe, skipped } from '../../lib/task-api.ts';
import { listVariables } from './formats.ts';
import { splitEntries } from './no-proxy.ts';

const MANIFESTS = '/etc/kubernetes/manifests';

/** kubeadm copies the proxy variables of its shell into these manifests, and nothing updates them later. */
export function checkStaticPods(wanted: Map<string, string>): Probe<Finding[]> {
  return probe(
    `for file in ${MANIFESTS}/*; do [ ! -f "$file" ] || { printf '\\0%s\\n' "$file"; cat "$file"; }; done`,
    (output) => judgeStaticPods(output, wanted),
  );
}

export function judgeStaticPods(output: string, wanted: Map<string, string>): Finding[] {
  const check = 'static pods hold no stale proxy settings';
  const manifests = output.split('\0').slice(1);
  if (manifests.length === 0) return [skipped(check, `the cluster is not created yet: ${MANIFESTS} is empty`)];
  const comparable = (value: string | undefined): string =>
    splitEntries(value ?? '')
      .map((entry) => entry.replace(/\/$/, ''))
      .toSorted()
      .join();
  // kubeadm's shell may have had the proxy without its login.
  const isCurrent = (name: string, value: string): boolean =>
    [wanted.get(name), wanted.get(name)?.replace(/\/\/.*@/, '//')].map(comparable).includes(comparable(value));
  const remedy = `Edit the manifest on one control plane at a time; the kubelet then restarts the pod. ${
    wanted.size > 0 ? "`provision export proxy-secret` prints today's values." : 'Delete the variables.'
  }`;
  const failures = manifests.flatMap((manifest): Finding[] => {
    const [file, text = ''] = manifest.split(/\n(.*)/s);
    // The kubelet passes over what is no pod, too.
    const stale = (attempt(() => variablesIn(text)) ?? []).filter(([name, value]) => !isCurrent(name, value));
    const message = `${file} has another ${listVariables(stale.map(([name]) => name))}`;
    return stale.length === 0 ? [] : [failed(check, message, remedy)];
  });
  return failures.length > 0 ? failures : [passed(check, `read from ${MANIFESTS}`)];
}

function variablesIn(manifest: string): [string, string][] {
  const containers: { env?: { name?: unknown; value?: unknown }[] }[] = parse(manifest, { logLevel: 'silent' }).spec
    .containers;
  return containers.flatMap(({ env = [] }) =>
    env.flatMap(({ name, value }): [string, string][] =>
      typeof name === 'string' && typeof value === 'string' && /^(https?|no)_proxy$/i.test(name) ? [[name, value]] : [],
    ),
  );
}

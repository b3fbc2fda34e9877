// Installers copy their proxy variables into the pods that they make. Nothing updates those later, and whoever may read
// pods in kube-system can read them.
import { parse } from 'yaml';
import { attempt, type Finding, failed, type Probe, passed, probe, shellScript, skipped } from '../../lib/task-api.ts';
import { listVariables } from './formats.ts';
import { splitEntries } from './no-proxy.ts';

/** A manifest on the node, or an object in the API. */
interface Holder {
  place: string;
  variables: [string, string][];
  /** Tells how its variables are changed. Without it, they do not matter once the pod has started. */
  remedy?: string;
}

interface Pod {
  spec: { containers: { env?: { name?: unknown; value?: unknown }[] }[] };
}

const STALE = 'static pods hold no stale proxy settings';
const EXPOSED = "no pod's settings show the proxy's password";
const LOGIN = /\/\/.*@/;

export function checkStaticPods(wanted: Map<string, string>): Probe<Finding[]> {
  return probe(shellScript('tasks/proxy/shell/pod-settings.sh'), (output) => judgeStaticPods(output, wanted));
}

export function judgeStaticPods(output: string, wanted: Map<string, string>): Finding[] {
  const parts = output.split('\0').slice(1);
  if (parts.length === 0)
    return [skipped(STALE, 'the cluster is not created yet: the node has no manifests and no kubeconfig')];
  const holders = parts.flatMap(holdersIn);
  const unread = parts.includes('daemonsets\n') ? ', and the API did not answer' : '';
  const orPassed = (check: string, failures: Finding[]): Finding[] =>
    failures.length > 0 ? failures : [passed(check, `read from the pods' settings${unread}`)];
  const exposed = holders.flatMap(exposureOf);
  const hasLogin = [...wanted.values()].some((value) => LOGIN.test(value));
  return [
    ...orPassed(
      STALE,
      holders.flatMap((holder) => stalenessOf(holder, wanted)),
    ),
    ...(hasLogin || exposed.length > 0 ? orPassed(EXPOSED, exposed) : []),
  ];
}

function stalenessOf({ place, variables, remedy }: Holder, wanted: Map<string, string>): Finding[] {
  const comparable = (value: string | undefined): string =>
    splitEntries(value ?? '')
      .map((entry) => entry.replace(/\/$/, ''))
      .toSorted()
      .join();
  // The installer's shell may have had the proxy without its login.
  const isCurrent = (name: string, value: string): boolean =>
    [wanted.get(name), wanted.get(name)?.replace(LOGIN, '//')].map(comparable).includes(comparable(value));
  // RKE2 adds the cluster's ranges to its exclusions.
  const isExtended = (name: string, value: string): boolean =>
    place.includes('/rancher/') &&
    /^no_proxy$/i.test(name) &&
    splitEntries(wanted.get(name) ?? '').every((entry) => splitEntries(value).includes(entry));
  const stale = variables.filter(([name, value]) => !isCurrent(name, value) && !isExtended(name, value));
  if (!remedy || stale.length === 0) return [];
  const values = wanted.size > 0 ? "`provision export proxy-secret` prints today's values." : 'Delete the variables.';
  return [failed(STALE, `${place} has another ${listVariables(stale.map(([name]) => name))}`, `${remedy} ${values}`)];
}

function exposureOf({ place, variables, remedy }: Holder): Finding[] {
  const names = variables.filter(([, value]) => /\/\/[^/]*:[^/]+@/.test(value)).map(([name]) => name);
  if (names.length === 0) return [];
  const removal = remedy && !place.includes('/rancher/') ? `Take the login out. ${remedy}` : WITHOUT_LOGIN;
  return [failed(EXPOSED, `${place} has it in ${listVariables(names)}`, `${removal} Then change the password.`)];
}

export const WITHOUT_LOGIN =
  "Have the proxy admit the nodes by their addresses, or set the unit's consumer to false and give it only CONTAINERD_HTTPS_PROXY.";

function holdersIn(part: string): Holder[] {
  const [place = '', text = ''] = part.split(/\n(.*)/s);
  // The kubelet passes over what is no pod, too.
  if (place.startsWith('/')) {
    const remedy = place.includes('/rancher/')
      ? 'Restart rke2-server on one control plane at a time; it writes the manifest anew.'
      : 'Edit the manifest on one control plane at a time; the kubelet then restarts the pod.';
    return [{ place, variables: attempt(() => variablesIn(parse(text, { logLevel: 'silent' }))) ?? [], remedy }];
  }
  const items: { metadata: { name: string }; spec: { template: Pod } }[] = attempt(() => JSON.parse(text).items) ?? [];
  return items.map(({ metadata: { name }, spec }) => ({
    place: `the ${place === 'jobs' ? 'Job' : 'DaemonSet'} kube-system/${name}`,
    variables: variablesIn(spec.template),
    remedy: name === 'kube-proxy' ? 'Use `kubectl -n kube-system set env daemonset/kube-proxy`.' : undefined,
  }));
}

function variablesIn({ spec }: Pod): [string, string][] {
  return spec.containers.flatMap(({ env = [] }) =>
    env.flatMap(({ name, value }): [string, string][] =>
      typeof name === 'string' && typeof value === 'string' && /^(https?|no)_proxy$/i.test(name) ? [[name, value]] : [],
    ),
  );
}

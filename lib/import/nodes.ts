import { groupBy, unique } from '../collections.ts';
import { LIMITS } from '../document/limits.ts';
import { FILL_IN } from '../document/text-errors.ts';
import { ROLES, type Role, type SshData } from '../inventory/schema.ts';
import { isAddress } from '../network.ts';
import { commented, defined, unlessEmpty } from './print.ts';
import type { Value } from './value.ts';

export interface ImportedNode {
  /** Where the source declares it. */
  place: Value;
  name: string;
  address?: string;
  /** All its addresses, with their prefixes, where the source lists them. */
  interfaces?: string[];
  roles: Role[];
  labels?: Record<string, string>;
  ssh: SshData;
  proxy?: false;
  vars?: object;
}

/** The sections `ssh` and `nodes`, with what most nodes share said once. `whole` is the source's list of nodes. */
export function nodeSections(nodes: ImportedNode[], whole: Value): { ssh: unknown; nodes: unknown } {
  if (nodes.length === 0) whole.fail('the file names no node');
  if (nodes.length > LIMITS.nodes) whole.fail(`the limit is ${LIMITS.nodes} nodes`);
  const shared = sharedSsh(nodes);
  const entries = nodes.map(({ place, name, address, roles, labels, ssh, proxy, vars }) => {
    const own = Object.entries(ssh).filter(([key, value]) =>
      key === 'host' ? value !== address : JSON.stringify(value) !== JSON.stringify(shared[key]),
    );
    const entry = {
      name,
      address: address ?? FILL_IN,
      roles: unlessEmpty(ROLES.filter((role) => roles.includes(role))),
      labels,
      ssh: defined(Object.fromEntries(own)),
      proxy,
      vars,
    };
    if (address !== undefined) return entry;
    place.note(`the file has no IP address at which other nodes reach ${name}`, `Write it in place of ${FILL_IN}.`);
    return commented(entry, `Fill in the IP address at which the other nodes reach ${name}.`);
  });
  return { ssh: defined(shared), nodes: entries };
}

/** The text, if it is an address that another machine can use. */
export function peerAddress(text: string | undefined): string | undefined {
  return text !== undefined && isAddress(text) && !/^(127\.|::1$)/.test(text) ? text : undefined;
}

export function labelsOf(value: Value): Record<string, string> | undefined {
  return defined(Object.fromEntries(value.entries().map(([key, label]) => [key, label.text() ?? ''])));
}

/** `[user@]host[:port]` */
export function jumpOf(
  user: string | undefined,
  host: string | undefined,
  port: number | undefined,
): string | undefined {
  if (host === undefined) return undefined;
  return `${user ? `${user}@` : ''}${host.includes(':') ? `[${host}]` : host}${port && port !== 22 ? `:${port}` : ''}`;
}

export const JUMP_KEY_REMEDY = "Put the jump host's key in your agent, or name it in ~/.ssh/config.";

// A node cannot unset a default, so only keys that every node has can become one.
function sharedSsh(nodes: ImportedNode[]): Record<string, unknown> {
  const keys = unique(nodes.flatMap(({ ssh }) => Object.keys(ssh))) as (keyof SshData)[];
  const common = keys.flatMap((key) => {
    const values = nodes.map(({ ssh }) => ssh[key]);
    if (key === 'host' || values.includes(undefined)) return [];
    const [most = []] = [...groupBy(values, (value) => JSON.stringify(value)).values()].toSorted(
      (a, b) => b.length - a.length,
    );
    return most.length * 2 > nodes.length ? [[key, most[0]]] : [];
  });
  return Object.fromEntries(common);
}

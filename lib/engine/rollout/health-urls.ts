// The scripts that ask a rollout group's health URLs on a member.
import { unique } from '../../collections.ts';
import type { Static } from '../../document/fields.ts';
import type { Node } from '../../inventory/inventory.ts';
import { familyOf } from '../../network.ts';
import { commandLine, quote, shellScript } from '../../remote/quote.ts';
import type { groupSchema } from './group-schema.ts';

type Group = Static<typeof groupSchema>;
type HealthUrl = Exclude<NonNullable<Group['healthUrls']>[number], string>;

export function healthUrlsOf({ healthUrls = [] }: Group): HealthUrl[] {
  return healthUrls.map((entry) => (typeof entry === 'string' ? { url: entry } : entry));
}

export function answers({ address }: Node, { url, clientCertificates = [] }: HealthUrl): string {
  // A server may listen on loopback, or only on the node's own address.
  const own = familyOf(address) === 6 ? `[${address}]` : address;
  const urls = unique([url, url.replace('//127.0.0.1', `//${own}`)]);
  return shellScript('lib/engine/rollout/shell/answers.sh', clientCertificates.join(' '), ...urls);
}

/** Whether a member counts for its group's minimum. */
export function serves(node: Node, [first, ...others]: HealthUrl[], units: string[]): string {
  const required = others.flatMap(({ requiredIfExists = [], ...health }) => {
    const exists = requiredIfExists.map((path) => `[ -e ${quote(path)} ]`).join(' || ');
    return exists ? `if ${exists}; then (\n${answers(node, health)}\n) || exit; fi` : [];
  });
  return [
    ...(units.length > 0 ? [`${commandLine('systemctl', '--quiet', 'is-active', ...units)} && exit`] : []),
    ...required,
    first ? answers(node, first) : 'false',
  ].join('\n');
}

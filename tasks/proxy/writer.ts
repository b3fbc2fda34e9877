// What the writers of the consumers' settings share.
import { NETWORK_ACCESS, type NodeContext } from '../../lib/task-api.ts';
import type { PublicConsumer } from './consumers.ts';
import { bypassOf, CURL, GO } from './dialects.ts';
import type { ProxyFacts } from './facts.ts';
import type { Proxy, ProxyValues } from './settings.ts';

/** What the writer of one consumer's settings goes by. */
export interface WriterInput {
  proxy: Proxy;
  facts: ProxyFacts;
  /** With the login. */
  full: ProxyValues;
  /** With the login only if the inventory exposes it to that consumer. */
  visibleTo: (consumer: PublicConsumer) => ProxyValues;
  /** Root's shell must not export the login, since kubeadm would copy it into pods. */
  guardsLogin: boolean;
  secret: NodeContext<Proxy>['secret'];
}

/** Names provision's block in files that belong to others. */
export const MARKER = 'proxy';
/** A block's diff shows the lines around it, which may hold other people's secrets. */
export const sensitive = ['(?<=(?:[Pp]ass|PASS|[Tt]oken|TOKEN|[Ss]ecret|SECRET|KEY|_key)\\w{0,20}[ \\t]?=).+'];
export const provides = [NETWORK_ACCESS];

export function isExcluded({ noProxy }: Proxy, host: string): boolean {
  return [CURL, GO].some((dialect) => bypassOf(dialect, noProxy, { host, port: 0 }) !== undefined);
}

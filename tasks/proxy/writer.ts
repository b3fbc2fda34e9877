import type { NodeContext } from '../../lib/task-api.ts';
import type { PublicConsumer } from './consumers.ts';
import type { Proxy, ProxyValues } from './settings.ts';
import type { ProxyFacts } from './facts.ts';

/** Names provision's block in files that belong to others. */
export const MARKER = 'proxy';

/** What the writer of one consumer's settings goes by. */
export interface WriterInput {
  proxy: Proxy;
  facts: ProxyFacts;
  /** With the login. */
  full: ProxyValues;
  /** With the login only if the inventory exposes it to that consumer. */
  visibleTo: (consumer: PublicConsumer) => ProxyValues;
  secret: NodeContext<Proxy>['secret'];
}

/** A block's diff shows the lines around it, which may hold other people's secrets. */
export const NEIGHBOURS_SECRETS = ['(?<=(?:[Pp]ass|PASS|[Tt]oken|TOKEN|[Ss]ecret|SECRET|KEY|_key)\\w{0,20}[ \\t]?=).+'];

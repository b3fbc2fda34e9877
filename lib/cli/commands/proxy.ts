import { destinationOf, explainProxy, proxyOf } from '../../../tasks/proxy/index.ts';
import { InputError } from '../../errors.ts';
import type { InventoryOptions } from '../options.ts';
import { paint, printSuccess } from '../output.ts';
import { openInventory } from '../request.ts';
import { table } from '../views/words.ts';

export function run(_action: 'explain', url: string, options: InventoryOptions): void {
  const destination = destinationOf(url);
  if (!destination)
    throw new InputError({
      message: 'that is no http:// or https:// URL',
      remedy: 'For example: provision proxy explain https://registry.example.test:5000',
    });
  const explanation = explainProxy(proxyOf(openInventory(undefined, options)), destination);
  const { scheme, host } = destination;
  const { proxy: via, noProxy, clients } = explanation;
  const reasonOf = (entry: string | undefined): string =>
    via === undefined ? `proxy.${scheme} is not set` : entry === undefined ? 'no entry matches' : `by ${entry}`;
  printSuccess(options, explanation, [
    paint('bold', explanation.url),
    ...table(
      clients.map((client) => [
        client.clients,
        client.usesProxy ? paint('yellow', `through ${via}`) : paint('green', 'direct'),
        reasonOf(client.entry),
      ]),
    ),
    ...(new Set(clients.map(({ usesProxy }) => usesProxy)).size > 1
      ? [`The clients disagree. Add ${host} to proxy.noProxy to have them all go directly.`]
      : []),
    paint('dim', `NO_PROXY=${noProxy.join(',')}`),
  ]);
}

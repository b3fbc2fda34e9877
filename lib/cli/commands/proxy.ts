import { bypassOf, DIALECTS, destinationOf } from '../../../tasks/proxy/index.ts';
import { InputError } from '../../errors.ts';
import { withPort } from '../../network.ts';
import { EXIT } from '../exit-status.ts';
import { managedProxy } from '../managed-proxy.ts';
import type { InventoryOptions } from '../options.ts';
import { paint, print, printJson } from '../output.ts';
import { openInventory } from '../request.ts';
import { table } from '../views/words.ts';

export function run(_action: 'explain', url: string, options: InventoryOptions): number {
  const destination = destinationOf(url);
  if (!destination)
    throw new InputError({
      message: 'that is no http:// or https:// URL',
      remedy: 'For example: provision proxy explain https://registry.example.test:5000',
    });
  const { servers, noProxy } = managedProxy(openInventory(undefined, options));
  const { scheme, host, port } = destination;
  const via = servers[scheme]?.origin;
  const clients = DIALECTS.map((dialect) => {
    const entry = via === undefined ? undefined : bypassOf(dialect, noProxy, destination);
    return { name: dialect.name, clients: dialect.clients, usesProxy: via !== undefined && entry === undefined, entry };
  });
  const target = `${scheme}://${withPort(host, port)}`;
  if (options.json) {
    printJson({ ok: true, url: target, proxy: via, noProxy, clients });
    return EXIT.done;
  }
  const reasonOf = (entry: string | undefined): string =>
    via === undefined ? `proxy.${scheme} is not set` : entry === undefined ? 'no entry matches' : `by ${entry}`;
  print([
    paint('bold', target),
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
  return EXIT.done;
}

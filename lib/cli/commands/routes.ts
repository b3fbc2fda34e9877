import { dnsRecords, type RouteStatus, routerSettingsOf, routeStatuses } from '../../../tasks/router/index.ts';
import { EXIT } from '../exit-status.ts';
import type { InventoryOptions } from '../options.ts';
import { paint, print, printJson, type Text } from '../output.ts';
import { openInventory } from '../request.ts';
import { count, table } from '../views/words.ts';

export function run(file: string | undefined, options: InventoryOptions): number {
  const inventory = openInventory(file, options);
  const settings = routerSettingsOf(inventory);
  const routes = routeStatuses(settings);
  const dns = dnsRecords(settings);
  if (options.json) printJson({ ok: true, routes, dns });
  else if (routes.length === 0) print([`${inventory.file} has no routes.`]);
  else {
    const records = dns.map(({ name, type, value, router }) => [name, type, value, paint('dim', router)]);
    print([
      paint('bold', 'Routes'),
      ...table(routes.flatMap(rowsOf)),
      '',
      ...(records.length > 0 ? [paint('bold', 'DNS records to create'), ...table(records), ''] : []),
      `${routes.filter(({ admitted }) => admitted).length} of ${count(routes.length, 'route')} admitted.`,
    ]);
  }
  return EXIT.done;
}

function rowsOf({ name, namespace, message, routers }: RouteStatus): Text[][] {
  const id = `${namespace}/${name}`;
  if (routers.length === 0) return [[id, '', paint('red', `not served: ${message}`)]];
  return routers.map((router) => [
    id,
    router.host + (router.path === '/' ? '' : router.path),
    router.admitted
      ? paint('green', `admitted by ${router.name}`)
      : paint('red', `rejected by ${router.name} (${router.reason}): ${router.message}`),
  ]);
}

import {
  dnsRecords,
  type RouteStatus,
  routerSettingsOf,
  routeStatuses,
  withClusterRoutes,
} from '../../../tasks/router/index.ts';
import type { InventoryOptions } from '../options.ts';
import { paint, printSuccess, type Text } from '../output.ts';
import { openInventory } from '../request.ts';
import { printProblems } from '../views/problems.ts';
import { count, titledTable } from '../views/words.ts';

export async function run(file: string | undefined, options: InventoryOptions): Promise<void> {
  const inventory = openInventory(file, options);
  const settings = await withClusterRoutes(routerSettingsOf(inventory), { showsAny: true });
  printProblems('warning', ...(settings.answer?.warnings ?? []).map((message) => ({ message })));
  const routes = routeStatuses(settings);
  const dns = dnsRecords(settings);
  const records = dns.map(({ name, type, value, router }) => [name, type, value, paint('dim', router)]);
  const lines = [
    ...titledTable('Routes', routes.flatMap(rowsOf)),
    ...titledTable('DNS records to create', records),
    `${routes.filter(({ admitted }) => admitted).length} of ${count(routes.length, 'route')} admitted.`,
  ];
  printSuccess(options, { routes, dns }, routes.length > 0 ? lines : [`${inventory.file} has no routes.`]);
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

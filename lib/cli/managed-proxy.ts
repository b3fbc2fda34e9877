import { type Proxy, proxy } from '../../tasks/proxy/index.ts';
import { InputError } from '../errors.ts';
import type { Inventory } from '../inventory/inventory.ts';

export function managedProxy(inventory: Inventory): Proxy {
  const settings = inventory.settings.get(proxy.name) as Proxy | false | undefined;
  if (settings) return settings;
  throw new InputError({
    place: inventory.file,
    message: 'the inventory sets no proxy',
    remedy: 'Add a "proxy" section.',
  });
}

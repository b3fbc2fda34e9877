import { groupBy, unique } from '../../collections.ts';
import { familyOf, isAddress, withPort } from '../../network.ts';
import type { Value } from '../value.ts';

export type ServersOf = (namespace: string | undefined, service: Value, targetPort: string | undefined) => string[];

/** Ready addresses of one service that share their ports. */
interface Subset {
  service: string;
  addresses: string[];
  ports: Value[];
}

/** Routes name services. Returns the function that finds their ready addresses. */
export function serverFinder(endpoints: Value[], slices: Value[]): ServersOf {
  const subsets = groupBy([...endpoints.flatMap(subsetsOf), ...slices.map(sliceSubset)], ({ service }) => service);
  return (namespace, service, targetPort) => {
    const name = service.text() ?? service.fail('the name of a service is missing');
    const servers = (subsets.get(keyOf(namespace, name)) ?? []).flatMap(({ addresses, ports }) => {
      const port = portAmong(ports, targetPort);
      if (port && targetPort === undefined && ports.length > 1)
        service.noteAssumed('a route without a targetPort goes to the first TCP port of its service');
      return port === undefined ? [] : addresses.filter(isAddress).map((address) => ({ address, port }));
    });
    // A dual-stack service lists each pod twice.
    const ipv4 = servers.filter(({ address }) => familyOf(address) === 4);
    if (ipv4.length > 0 && ipv4.length < servers.length) service.noteAssumed('a dual-stack service is reached by IPv4');
    return unique((ipv4.length > 0 ? ipv4 : servers).map(({ address, port }) => withPort(address, port)));
  };
}

/** The same for balancers that do not reach the pods: a service's node port, on each of these addresses. */
export function nodePortFinder(services: Value[], addresses: string[]): ServersOf {
  const byName = new Map(
    services.map((own) => [keyOf(own.at('metadata.namespace').text(), own.at('metadata.name').text()), own]),
  );
  return (namespace, service, target) => {
    const name = service.text() ?? service.fail('the name of a service is missing');
    // A Route names a port of the pods, or the service's name for it.
    const namesOf = (port: Value): unknown[] => [
      port.at('name').text(),
      port.at('targetPort').or(port.at('port')).text(),
    ];
    const nodePort = byName
      .get(keyOf(namespace, name))
      ?.itemsAt('spec.ports')
      .filter(isTcp)
      .find((port) => target === undefined || namesOf(port).includes(target))
      ?.at('nodePort')
      .integer();
    if (nodePort !== undefined) return addresses.map((address) => withPort(address, nodePort));
    service.note(`the service ${name} has no node port for this Route`, 'Give it the type NodePort.');
    return [];
  };
}

function isTcp(port: Value): boolean {
  return (port.at('protocol').text() ?? 'TCP') === 'TCP';
}

function keyOf(namespace: string | undefined, name: string | undefined): string {
  return `${namespace ?? 'default'}/${name}`;
}

function subsetsOf(object: Value): Subset[] {
  return object.itemsAt('subsets').map((subset) => ({
    service: keyOf(object.at('metadata.namespace').text(), object.at('metadata.name').text()),
    addresses: subset.itemsAt('addresses').flatMap((address) => address.at('ip').text() ?? []),
    ports: subset.itemsAt('ports'),
  }));
}

function sliceSubset(slice: Value): Subset {
  const ready = slice.itemsAt('endpoints').filter((endpoint) => endpoint.at('conditions.ready').flag() !== false);
  return {
    service: keyOf(
      slice.at('metadata.namespace').text(),
      slice.at('metadata.labels').child('kubernetes.io/service-name').text(),
    ),
    addresses: ready.flatMap((endpoint) => endpoint.itemsAt('addresses')[0]?.text() ?? []),
    ports: slice.itemsAt('ports'),
  };
}

function portAmong(ports: Value[], target: string | undefined): number | undefined {
  return ports
    .filter(isTcp)
    .find((port) => target === undefined || [port.at('name').text(), port.at('port').text()].includes(target))
    ?.at('port')
    .integer();
}

import { unique } from '../../collections.ts';
import { ROLE_ALIASES, type Role } from '../../inventory/schema.ts';
import { suggest } from '../../suggest.ts';
import { type ImportedNode, JUMP_KEY_REMEDY, jumpOf, labelsOf } from '../nodes.ts';
import { secretOf } from '../secrets.ts';
import type { Value } from '../value.ts';

// In the order in which a role gives an unnamed node its name.
const ROLES: Role[] = ['control-plane', 'worker', 'balancer'];

export function readNodes(top: Value): ImportedNode[] {
  const defaults = top.at('node_defaults');
  const counts = new Map<Role, number>();
  const nodes = top.itemsAt('nodes').map((node, index): ImportedNode => {
    const setting = (key: string): Value => (node.at(key).exists ? node : defaults).at(key);
    const roles = unique(node.itemsAt('roles').flatMap(readRole));
    for (const role of roles) counts.set(role, (counts.get(role) ?? 0) + 1);
    const namesake = ROLES.find((role) => roles.includes(role));
    for (const holder of [node, defaults]) holder.leave('taints', 'boot');
    setting('connection_timeout').drop('Set ConnectTimeout in ~/.ssh/config.');
    const identityFile = setting('keyfile').localPath();
    const password = secretOf(setting('password'), 'SSH_PASSWORD');
    if (identityFile && password)
      setting('password').note(
        'beside a key, Kubemarine does not use this password',
        'If the key is enough, delete ssh.password.',
      );
    if (node.at('connect_to').exists) node.leave('address');
    return {
      place: node,
      name:
        node.at('name').text() ??
        node.assume(
          namesake ? `${namesake}-${counts.get(namesake)}` : `node-${index + 1}`,
          'nodes without a name are named after their role, and numbered',
        ),
      address: node.at('internal_address').text(),
      roles,
      labels: labelsOf(setting('labels')),
      ssh: {
        user: setting('username').exists ? setting('username').text() : defaults.at('username').assume('root'),
        port: setting('connection_port').integer(),
        identityFile,
        password,
        jump: readGateway(setting('gateway'), top.itemsAt('gateway_nodes')),
        host: node.at(node.at('connect_to').exists ? 'connect_to' : 'address').text(),
      },
    };
  });
  // What all nodes override has no effect.
  defaults.pass('username', 'keyfile', 'password', 'labels', 'gateway', 'connection_port', 'connection_timeout');
  return nodes;
}

function readRole(value: Value): Role[] {
  const word = value.text()?.toLowerCase();
  if (word === undefined) return [];
  const role = ROLES.find((known) => known === word || known === ROLE_ALIASES[word]);
  if (!role) value.fail(`expected one of ${ROLES.join(', ')}`, suggest(word, ROLES));
  return role ? [role] : [];
}

function readGateway(reference: Value, gateways: Value[]): string | undefined {
  const name = reference.text();
  if (name === undefined) return undefined;
  const names = gateways.map((gateway) => gateway.at('name').text() ?? '');
  const gateway = gateways[names.indexOf(name)];
  if (!gateway) return reference.fail('expected a name from gateway_nodes', suggest(name, names));
  for (const key of ['keyfile', 'password']) gateway.at(key).drop(JUMP_KEY_REMEDY);
  return jumpOf(gateway.at('username').text(), gateway.at('address').text(), gateway.at('connection_port').integer());
}

import { isRecord } from '../../document/shape.ts';
import type { Value } from '../value.ts';
import { type Group, Model } from './model.ts';

/** Reads a YAML inventory, or the JSON of `ansible-inventory --list`, where hosts and children are lists. */
export function readYaml(top: Value): Model {
  const model = new Model();
  const readGroup = (name: string, body: Value): Group => {
    const group = model.group(name);
    for (const [key, value] of body.at('vars').entries()) group.variables.set(key, value);
    for (const [pattern, place, own] of membersOf(body.at('hosts')))
      model.addHosts(pattern, place, group, own.entries());
    for (const [child, , own] of membersOf(body.at('children'))) readGroup(child, own).parents.add(group);
    for (const [key, value] of body.entries()) {
      if (!['hosts', 'children', 'vars'].includes(key))
        value.drop('Ansible ignores it too: a group has hosts, children and vars.');
    }
    return group;
  };
  for (const [name, body] of top.entries()) if (name !== '_meta') readGroup(name, body);
  for (const [name, own] of top.at('_meta.hostvars').entries())
    model.addHosts(name, own, model.group('all'), own.entries());
  return model;
}

function membersOf(list: Value): [name: string, place: Value, body: Value][] {
  if (isRecord(list.data)) return list.entries().map(([name, body]) => [name, body, body]);
  return list.items().map((item) => [item.text() ?? '', item, item.nothing()]);
}

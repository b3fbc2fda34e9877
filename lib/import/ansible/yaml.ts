import { isRecord } from '../../document/shape.ts';
import type { Value } from '../value.ts';
import type { YamlFile } from './documents.ts';
import type { Group, Model } from './model.ts';

/** Reads a YAML inventory, or the JSON of `ansible-inventory --list`, where hosts and children are lists. */
export function readYaml(file: YamlFile, model: Model): void {
  const { top } = file;
  const readGroup = (name: string, where: Value, body: Value): Group => {
    const group = model.group(name, where);
    for (const [key, variable] of file.variablesAt(body.at('vars'))) model.setVariable(group, key, variable);
    for (const [pattern, place, own] of membersOf(body.at('hosts')))
      model.addHosts(pattern, place, group, file.variablesAt(own));
    for (const [child, place, own] of membersOf(body.at('children')))
      model.addChild(group, readGroup(child, place, own));
    for (const [key, value] of body.entries()) {
      if (!['hosts', 'children', 'vars'].includes(key))
        value.drop('Ansible ignores it too: a group has hosts, children and vars.');
    }
    return group;
  };
  for (const [name, body] of top.entries()) if (name !== '_meta') readGroup(name, body, body);
  for (const [name, own] of top.at('_meta.hostvars').entries())
    model.addHosts(name, own, model.group('all'), file.variablesAt(own));
}

function membersOf(list: Value): [name: string, place: Value, body: Value][] {
  if (isRecord(list.data)) return list.entries().map(([name, body]) => [name, body, body]);
  return list.items().map((item) => [item.text() ?? '', item, item.nothing()]);
}

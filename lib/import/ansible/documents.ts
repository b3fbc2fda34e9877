import { isMapping } from '../../document/ansible-values.ts';
import { parseAnsibleYaml } from '../../document/ansible-yaml.ts';
import type { Path } from '../../document/shape.ts';
import { keyOfVault } from '../secrets.ts';
import type { Source } from '../source.ts';
import { Value } from '../value.ts';
import type { Variables } from './model.ts';

/** One of Ansible's YAML files: as text for provision's settings, and with Ansible's types for variables. */
export interface YamlFile {
  top: Value;
  variablesAt(mapping: Value): Variables;
}

export function openYaml(source: Source, file: string, text: string): YamlFile {
  const document = parseAnsibleYaml(text, file);
  source.notes.push(...document.warnings);
  const asText = document.isSecret ? withoutValues(document.value, file) : document.asText();
  const placeOf = (path: Path): string => document.placeOf(path);
  const typedAt = (path: Path): unknown => path.reduce((holder, step) => Object(holder)[step], document.value);
  return {
    top: new Value(asText, [], { source, placeOf, expand: (typed) => typed }),
    variablesAt: (mapping) =>
      new Map(
        mapping
          .entries()
          .map(([name, value]) => [
            name,
            { value, typed: typedAt(value.path), ...(document.isSecret && { vault: file }) },
          ]),
      ),
  };
}

// Nothing that was decrypted may reach a setting. A mapping keeps its keys, so that each can be reported.
function withoutValues(top: unknown, file: string): unknown {
  if (!isMapping(top)) return top === null ? null : ENCRYPTED;
  const hidden = (key: string, value: unknown): unknown => {
    if (value === null || value === '') return value;
    return isMapping(value)
      ? Object.fromEntries(Object.keys(value).map((inner) => [inner, ENCRYPTED]))
      : keyOfVault(file, key);
  };
  return Object.fromEntries(Object.entries(top).map(([key, value]) => [key, hidden(key, value)]));
}

const ENCRYPTED = '$ANSIBLE_VAULT';

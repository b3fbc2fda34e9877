// The variables of `--var`, which outrank all others.
import { remember } from '../collections.ts';
import { parseSource } from '../document/document.ts';
import { variables } from '../document/fields.ts';
import { readSource } from '../document/text-file.ts';
import { isVaulted } from '../document/vault.ts';
import { resolveUserPath } from '../paths.ts';
import { parseVariableFile } from '../playbook/read/ansible/variable-files.ts';
import { mergeVariables, type Variables, variablesAt } from '../playbook/read/variables.ts';
import type { RunRequest } from '../playbook/runner/request.ts';

type Choice = NonNullable<RunRequest['choice']>;

const schema = variables({ expected: 'a mapping of variables' });
// A pipe can be read only once.
const read = new WeakMap<object, Variables>();

/** The later one on the command line wins. */
export function overridesOf({ vars, varFiles = [], ansible }: Choice): Variables {
  const given = variablesAt({ placeOf: ([name]) => `--var ${name}` }, [], vars);
  const ofFiles = varFiles.map((entry) => {
    const found = remember(read, entry, () => readVariables(entry.file, ansible !== undefined));
    for (const name of entry.follows) if (found.has(name)) given.delete(name);
    return found;
  });
  return mergeVariables(...ofFiles, given);
}

function readVariables(typed: string, isForAnsible: boolean): Variables {
  // No shell expands the "~" of "@~/vars.yaml".
  const file = typed.startsWith('~/') ? resolveUserPath(typed, '') : typed;
  const text = readSource(file, 'The path after --var @ starts at the working folder.');
  if (isForAnsible || isVaulted(text) || /^[^#\n]*\s!(vault|unsafe)\s/m.test(text))
    return parseVariableFile(text, file);
  const source = parseSource(text, file, schema);
  source.finish();
  return variablesAt(source, [], source.data);
}

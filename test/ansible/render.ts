import { readFileSync } from 'node:fs';
import { lookUp } from '../../lib/playbook/lookups/index.ts';
import type { LookupContext } from '../../lib/playbook/lookups/lookup.ts';
import { type Dialect, evaluate, renderText, renderValue, TemplateError } from '../../lib/playbook/template/jinja.ts';
import { WholeFloat } from '../../lib/playbook/template/values/data.ts';
import { scratchFolder } from '../support/scratch.ts';
import type { Result } from './ansible-core.ts';
import { type Case, FILES, VARIABLES } from './generate.ts';

export class NotKnown extends Error {}

const folder = scratchFolder(FILES);

/** What a plan gives to templates and lookups. */
export function setting(
  variables = VARIABLES as object,
  changes: Partial<LookupContext> = {},
  dialect: Dialect = 'ansible',
) {
  const variable = (name: string) => (Object.hasOwn(variables, name) ? variables[name] : undefined);
  const context: LookupContext = {
    folders: [folder],
    subfolder: 'files',
    variable,
    variableNames: () => Object.keys(variables),
    renderFile: (file, more) => renderText(readFileSync(file, 'utf8'), (name) => more[name] ?? variable(name), options),
    hostsMatching: (pattern) => [pattern],
    markSecret() {},
    isApplying: false,
    unknown() {
      throw new NotKnown();
    },
    ...changes,
  };
  const options = {
    dialect,
    load: (name) => FILES[name],
    lookUp: (name, terms, given) => lookUp(name, terms, given, context),
  };
  return { variable, options, context };
}

/** What provision makes of a case. An error that is not meant for the user is thrown. */
export function renderWithProvision({ use, source }: Case, dialect: Dialect = 'ansible'): Result {
  const { variable, options } = setting(VARIABLES, {}, dialect);
  try {
    const value = { file: renderText, value: renderValue, condition: evaluate }[use](source, variable, options);
    if (use === 'condition' && typeof value !== 'boolean') return { error: 'neither true nor false' };
    return { value: JSON.parse(JSON.stringify(value, (_, item) => (item instanceof WholeFloat ? item.value : item))) };
  } catch (error) {
    if (!(error instanceof TemplateError)) throw new Error(`${source}: ${error.stack}`, { cause: error });
    return { error: error.message };
  }
}

/** Both refuse, or both give the same value with its keys in the same order. */
export function agree(ours: Result, theirs: Result): boolean {
  return 'error' in ours ? 'error' in theirs : JSON.stringify(ours) === JSON.stringify(theirs);
}

import { InputError } from '../../lib/errors.ts';
import type { Dialect } from '../../lib/playbook/template/jinja.ts';
import { Scope } from '../../lib/playbook/template/scope.ts';
import { WholeFloat } from '../../lib/playbook/template/values/data.ts';
import type { Result } from './ansible-core.ts';
import { type Case, FILES, VARIABLES } from './generate.ts';

const place = () => 'here';

/** What provision makes of a case. An error that is not meant for the user is thrown. */
export function renderWithProvision({ use, source }: Case, dialect: Dialect = 'ansible'): Result {
  const variables = new Map(Object.entries(VARIABLES).map(([name, value]) => [name, { value, place }]));
  const scope = new Scope(variables, new Map(), new Map(), dialect);
  try {
    if (use === 'file') return { value: scope.renderFile(source, 'file', (name) => FILES[name]) };
    const value = use === 'value' ? scope.render(source, place) : scope.holds(source, place);
    return { value: JSON.parse(JSON.stringify(value, (_, item) => (item instanceof WholeFloat ? item.value : item))) };
  } catch (error) {
    if (!(error instanceof InputError)) throw new Error(`${source}: ${error.stack}`, { cause: error });
    return { error: error.message };
  }
}

/** Both refuse, or both give the same value with its keys in the same order. */
export function agree(ours: Result, theirs: Result): boolean {
  return 'error' in ours ? 'error' in theirs : JSON.stringify(ours) === JSON.stringify(theirs);
}

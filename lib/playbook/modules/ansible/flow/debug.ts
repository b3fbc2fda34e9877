import { integer } from '../../../../document/fields.ts';
import { InputError } from '../../../../errors.ts';
import { asText } from '../../../read/arguments.ts';
import { TemplateError } from '../../../template/jinja.ts';
import { plain } from '../../../template/values/lazy.ts';
import { defineModule, type ModuleContext } from '../../module.ts';
import { anyValue, oneLine } from '../../params.ts';

export const debug = defineModule({
  name: 'debug',
  summary: 'Shows a message, or the value of a variable, as a note of the run.',
  differences: ['A message with a `verbosity` above 0 is never shown, since provision has no such levels.'],
  params: { msg: anyValue, var: oneLine, verbosity: integer(0, 100) },
  isReadOnly: true,
  isOnController: true,
  build({ msg = 'Hello world!', var: expression, verbosity = 0 }, context) {
    if (verbosity > 0) return { result: { skipped: true, skipped_reason: 'Verbosity threshold not met.' } };
    if (expression === undefined) return { result: { msg }, message: shown(msg) };
    const value = valueOf(expression, context);
    return { result: { [expression]: value }, message: `${expression}: ${shown(value)}` };
  },
});

function shown(value: unknown): string {
  return typeof value === 'string' ? value : asText([value]).slice(1, -1);
}

function valueOf(expression: string, { scope, placeOf }: ModuleContext): unknown {
  try {
    return plain(scope.evaluate(expression, () => placeOf('var')));
  } catch (error) {
    if (error instanceof InputError && error.cause instanceof TemplateError && error.cause.missing)
      return error.cause.message;
    throw error;
  }
}

import { flag } from '../../../../document/fields.ts';
import { asText } from '../../../read/arguments.ts';
import { isTemplate } from '../../../template/jinja.ts';
import { defineModule } from '../../module.ts';
import { alias, anyValue, required } from '../../params.ts';

export const assert = defineModule({
  name: 'assert',
  summary: 'Fails the node unless all conditions hold.',
  differences: ['Where the plan can tell that it will fail, the run ends before anything is changed.'],
  params: {
    that: { ...required(anyValue), isCondition: true },
    fail_msg: alias(anyValue, 'msg'),
    success_msg: anyValue,
    quiet: flag(),
  },
  isReadOnly: true,
  isOnController: true,
  build({ that, fail_msg, success_msg, quiet }, { scope, placeOf }) {
    const place = (): string => placeOf('that');
    const conditions = [typeof that === 'string' && isTemplate(that) ? scope.render(that, place) : that].flat();
    const index = conditions.findIndex((condition) => !scope.holds(condition, place));
    if (index === -1) {
      const message = success_msg === undefined || quiet ? undefined : asText(success_msg);
      return { result: { msg: success_msg ?? 'All assertions passed' }, message };
    }
    const assertion = conditions[index];
    const result = { failed: true, msg: fail_msg ?? 'Assertion failed', assertion, evaluated_to: false };
    return { result: { ...result, stderr: `This does not hold: ${asText(assertion)}` } };
  },
});

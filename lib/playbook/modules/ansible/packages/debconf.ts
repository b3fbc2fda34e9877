import { choice, flag } from '../../../../document/fields.ts';
import { commandLine } from '../../../../remote/quote.ts';
import { debconfAnswer } from '../../../../resources/packages/debconf.ts';
import { question as asking, defineModule, failure, SLOT, type Work } from '../../module.ts';
import { alias, anyValue, matching, required } from '../../params.ts';
import { outcomeOf } from './outcome.ts';

const name = matching(/^\w\S*$/, 'a name without spaces');

export const debconf = defineModule({
  name: 'debconf',
  summary: "Answers a question that a package asks when it is installed, or reads a package's answers.",
  differences: ['The result of an answer has no `previous`, because a plan and a rollback take its place.'],
  params: {
    name: required(name, 'pkg'),
    question: alias(name, 'selection', 'setting'),
    vtype: choice(['boolean', 'error', 'multiselect', 'note', 'password', 'select', 'string', 'text', 'title']),
    value: alias(anyValue, 'answer'),
    unseen: flag(),
  },
  build({ name: owner, question, vtype, value, unseen }, context) {
    if (question === undefined && vtype === undefined && value === undefined) return readAnswers(owner);
    if (question === undefined || vtype === undefined || value === undefined)
      return failure('parameters are required together: question, vtype, value');
    if (Array.isArray(value) && value.some((choice) => typeof choice !== 'string'))
      return failure("Invalid value provided for 'multiselect': each choice must be text");
    const text = [value].flat().map(String).join(', ');
    if (text.includes('\n')) return failure('The value must be one line.');
    const answer = {
      owner,
      vtype,
      value: vtype === 'boolean' ? text.toLowerCase() : text,
      isSeen: !unseen,
      isList: Array.isArray(value),
    };
    return {
      resources: [debconfAnswer(question, answer, context.writesSecret === true)],
      placement: { slot: SLOT.scripts },
      result: () => ({ msg: '', current: vtype === 'password' ? {} : { [question]: answer.value } }),
    };
  },
});

function readAnswers(owner: string): Work {
  return asking(outcomeOf(commandLine('debconf-show', owner)), {
    next({ status, output }) {
      const answers = [...output.matchAll(/^[* ] (\S+?): ?(.*)$/gm)].map((match) => match.slice(1));
      return status === 0 ? { result: { msg: '', current: Object.fromEntries(answers) } } : failure(output);
    },
  });
}

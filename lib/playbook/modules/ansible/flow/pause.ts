import { probe } from '../../../../remote/probe.ts';
import { commandLine } from '../../../../remote/quote.ts';
import { defineModule, question } from '../../module.ts';
import { anyText, matching } from '../../params.ts';

const amount = matching(/^\d+(\.\d+)?$/, 'a number');

export const pause = defineModule({
  name: 'pause',
  summary: 'Waits for a while.',
  differences: ['It cannot ask the operator anything: the only question of a run is whether to apply its plan.'],
  params: { seconds: amount, minutes: amount, prompt: anyText },
  isReadOnly: true,
  build({ seconds, minutes }, { refuse, id }) {
    if (!seconds && !minutes) refuse(undefined, 'a step cannot wait for the operator', 'Give `seconds` or `minutes`.');
    const delta = Math.max(1, Math.floor(Number(seconds ?? 60 * Number(minutes))));
    const answer = { result: { delta, rc: 0, user_input: '' } };
    const options = {
      effect: `wait for ${delta} s`,
      timeoutSeconds: delta + 30,
      meanwhile: () => answer,
      next: () => answer,
    };
    return question(probe(`# ${id}\n${commandLine('sleep', delta)}`, String), options);
  },
});

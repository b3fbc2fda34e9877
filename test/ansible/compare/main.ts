// Runs on the lab's controller.
import { judge } from './judge.ts';
import { readOptions } from './options.ts';
import { scoreTargets } from './targets/score.ts';
import { trialsOf } from './trials.ts';
import { openTwins } from './twins.ts';

const options = readOptions();
const trials = trialsOf(options);
const twins = await openTwins(options);
const verdicts = [];
if (options.targets) verdicts.push(await scoreTargets(trials, twins, options));
else for (const trial of trials) verdicts.push(await judge(trial, twins, options));
process.exit(verdicts.every(Boolean) ? 0 : 1);

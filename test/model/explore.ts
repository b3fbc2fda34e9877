// Random sequences of steps. Several share one beginning, which is run once and then restored for each of them.
import fc from 'fast-check';
import pLimit from 'p-limit';
import { FILES, NODES } from './model.ts';
import { World } from './world.ts';

const ENDINGS = 20;
const WORLDS_AT_ONCE = 3;

const step = (type, fields) => fc.record({ type: fc.constant(type), ...fields });
const weighted = (...pairs) => fc.oneof(...pairs.map(([weight, arbitrary]) => ({ weight, arbitrary })));
const sometimes = (arbitrary, freq) => weighted([freq - 1, fc.constant(undefined)], [1, arbitrary]);

const name = fc.constantFrom(...NODES);
const hosts = weighted([2, fc.constant(NODES)], [3, fc.subarray(NODES, { minLength: 1, maxLength: 2 })]);
const text = (kind) => fc.integer({ min: 1, max: kind === 'version' ? 4 : 1e6 }).map((number) => `${kind} ${number}\n`);
const wanted = fc.record(Object.fromEntries(FILES.map((file) => [file, text('version')])), { requiredKeys: [] });
const failure = fc.tuple(name, fc.constantFrom('step', 'validation'));

const apply = step('apply', { hosts, wanted, failure: sometimes(failure, 8) });
const failedApply = fc
  .tuple(failure, wanted)
  .map(([how, files]) => ({ type: 'apply', hosts: [how[0]], wanted: files, failure: how }));
const twoControllers = step('apply', { hosts, wanted, meanwhile: fc.record({ hosts, wanted }) });
const flip = step('flip', { hosts, to: fc.constantFrom('on\n', 'off\n') });
const manyFlips = name.map((node) =>
  ['on\n', 'off\n', 'on\n', 'off\n'].map((to) => ({ type: 'flip', hosts: [node], to })),
);
const edit = step('edit', {
  name,
  target: fc.constantFrom(...FILES),
  text: weighted([5, text('by hand')], [1, fc.constant(undefined)]),
});
const editAround = step('edit', { name, target: fc.constant('around'), text: text('by hand') });
const cut = step('setLink', { name, isReachable: fc.constant(false) });
const mend = fc.constant(NODES.map((node) => ({ type: 'setLink', name: node, isReachable: true })));
const skew = step('setClock', { skew: fc.constantFrom(-600, -10, 0, 10, 600) });
const rollBack = step('rollBack', {
  hosts: weighted([3, fc.constant(NODES)], [1, hosts]),
  back: sometimes(fc.nat(3), 3),
  force: sometimes(fc.constant(true), 4),
});
const harm = step('harm', {
  name,
  pattern: fc.constantFrom(
    'old\\.\\d',
    'old\\.state',
    'run\\.json',
    'manifest',
    'state\\.json',
    'originals/',
    'runs\\.',
    '\\.001$',
    '.',
  ),
  pick: weighted([2, fc.constant(0)], [1, fc.nat(40)]),
  how: fc.constantFrom('empty', 'cut', 'newer', 'delete'),
});

const beginning = fc.array(
  weighted(
    [8, apply],
    [1, failedApply],
    [2, twoControllers],
    [1, flip],
    [1, manyFlips],
    [3, edit],
    [1, editAround],
    [1, cut],
    [2, mend],
    [4, skew],
    [2, rollBack],
  ),
  { minLength: 3, maxLength: 12, size: 'max' },
);
const upset = weighted(
  [6, edit],
  [2, editAround],
  [3, cut],
  [3, mend],
  [1, failedApply],
  [1, flip],
  [2, step('reboot', { name })],
);
const ending = fc.tuple(fc.array(upset, { maxLength: 2 }), sometimes(harm, 3), weighted([9, rollBack], [1, apply]));
const tree = fc.record({ beginning, endings: fc.array(ending, { minLength: ENDINGS, maxLength: ENDINGS }) });

/** Runs this many sequences. Rejects with the first whose outcome is not the model's. Gives the number of steps. */
export async function explore(sequences, seed) {
  const trees = fc.sample(fc.noBias(tree), { seed, numRuns: Math.ceil(sequences / ENDINGS) });
  const limit = pLimit(WORLDS_AT_ONCE);
  let failure: Error | undefined;
  const steps = await Promise.all(
    trees.map((one) => limit(() => (failure ? 0 : walk(one).catch((error) => ((failure ??= error), 0))))),
  );
  if (failure) throw failure;
  return steps.reduce((sum, count) => sum + count, 0);
}

async function walk({ beginning: first, endings }) {
  const world = await World.start();
  const start = first.flat();
  let count = 0;
  const run = async (steps, earlier) => {
    for (const [index, { type, ...fields }] of steps.entries()) {
      count += 1;
      try {
        await world[type](fields);
      } catch (error) {
        const sequence = [...earlier, ...steps.slice(0, index + 1)].map((one) => `  ${JSON.stringify(one)}`);
        throw new Error(`${error.message}\nafter\n${sequence.join('\n')}\n${world.damage?.path ?? ''}`, {
          cause: error,
        });
      }
    }
  };
  try {
    await run(start, []);
    const restore = await world.save();
    for (const last of endings) {
      await run(last.flat(2).filter(Boolean), start);
      await restore();
    }
    return count;
  } finally {
    world.stop();
  }
}

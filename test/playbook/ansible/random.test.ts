// Random playbooks, against a model that takes one step after the other. SEEDS=FIRST-LAST tries others.
import { expect } from 'chai';
import { describeOnScratch, errorsOf, onScratchNodes } from './support.ts';

const [FIRST, LAST] = (process.env.SEEDS ?? '1-2').split('-').map(Number);
const FILES = ['/srv/a', '/srv/b', '/srv/c'];
const HANDLERS = ['first', 'second'];
const LOG = '/srv/log';

/** Each step has its text, and `take`, which does the same to the model and returns whether it went well. */
function generator(seed) {
  let state = seed * 7919 + 13;
  const below = (count) => (state = (state * 48271) % 2147483647) % count;
  const pick = (list) => list[below(list.length)];
  const conditions = [];
  let count = 0;

  const write = (model, path, content) => {
    const changed = model.files[path] !== content;
    model.files[path] = content;
    return { changed };
  };
  const log = (model, word) => write(model, LOG, `${model.files[LOG] ?? ''}${word}\n`);
  const kinds = [
    (path, word) => [{ copy: { dest: path, content: `${word}\n` } }, (model) => write(model, path, `${word}\n`)],
    (path) => [{ file: { path, state: 'absent' } }, (model) => write(model, path, undefined)],
    (path, word) => [
      { lineinfile: { path, line: word, create: true } },
      (model, old = model.files[path] ?? '') => write(model, path, old.includes(word) ? old : `${old}${word}\n`),
    ],
    (path, word, _, other = pick(FILES)) => [
      { copy: { dest: '{{ item }}', content: `${word}\n` }, loop: [path, other] },
      (model) => ({ changed: [path, other].filter((one) => write(model, one, `${word}\n`).changed).length > 0 }),
    ],
    (path, _, name) => [
      { shell: `[ -e ${path} ] || echo y | tee ${path}`, changed_when: `${name}.stdout == "y"` },
      (model) => write(model, path, model.files[path] ?? 'y\n'),
    ],
    (path) => [{ stat: { path } }, (model) => ({ changed: false, exists: model.files[path] !== undefined })],
    (_, __, name) => [{ shell: `echo ${name} >>${LOG}` }, (model) => log(model, name)],
    (path, word) => [
      { shell: { cmd: `echo ${word} >${path}`, creates: path } },
      (model) => write(model, path, model.files[path] ?? `${word}\n`),
    ],
    (path, word) => [
      { command: `grep -q ${word} ${path}`, changed_when: false, check_mode: pick([false, undefined]) },
      (model) => ({ changed: false, failed: !model.files[path]?.includes(word) }),
    ],
    (path) => [{ slurp: { src: path } }, (model) => ({ changed: false, failed: model.files[path] === undefined })],
    (path) => [
      { command: `rm ${path}` },
      (model) => ({ failed: !write(model, path, undefined).changed, changed: true }),
    ],
  ];

  function step(isRescued) {
    const [name, kind] = [`r${++count}`, below(kinds.length)];
    const [text, act] = kinds[kind](pick(FILES), pick(['x', 'y']), name);
    const when = conditions.length > 0 && below(2) === 0 ? pick(conditions) : undefined;
    const notify = below(3) === 0 ? pick(HANDLERS) : undefined;
    const mayFail = kind >= kinds.length - 3;
    const isIgnored = mayFail && (!isRescued || below(3) === 0);
    const key = text.stat ? 'exists' : mayFail ? 'failed' : 'changed';
    const isWanted = below(2) === 0;
    conditions.push({
      text: `(${name}.${text.stat ? 'stat.' : ''}${key} | default(false)) == ${isWanted}`,
      holds: (model) => (model.results[name]?.[key] ?? false) === isWanted,
    });
    return {
      text: { name, ...Object(text), register: name, when: when?.text, notify, ignore_errors: isIgnored || undefined },
      take(model) {
        if (when && !when.holds(model)) return true;
        const result = (model.results[name] = act(model));
        if (result.changed && !result.failed && notify) model.due.add(notify);
        return isIgnored || !result.failed;
      },
    };
  }

  function flush(model) {
    for (const name of HANDLERS) if (model.due.delete(name)) log(model, name);
    return true;
  }

  function steps(length, depth, isRescued) {
    const all = Array.from({ length }, () => {
      const choice = below(10);
      if (choice === 0) return { text: { meta: 'flush_handlers' }, take: flush };
      if (choice > 2 || depth === 2) return step(isRescued);
      const block = steps(1 + below(3), depth + 1, isRescued || choice === 1);
      const rescue = choice === 1 ? steps(1, depth + 1, isRescued) : undefined;
      const always = steps(below(2), depth + 1, isRescued);
      return {
        text: { block: block.text, rescue: rescue?.text, always: always.text },
        take: (model) => [block.take(model) || rescue?.take(model), always.take(model)].every(Boolean),
      };
    });
    return { text: all.map(({ text }) => text), take: (model) => all.every((one) => one.take(model)) };
  }

  const { text, take } = steps(7, 0, false);
  const handlers = HANDLERS.map((name) => ({ name, shell: `echo ${name} >>${LOG}` }));
  return {
    plays: JSON.parse(JSON.stringify([{ hosts: 'all', tasks: text, handlers }])),
    outcomeOf: (files) => {
      const model = { files: { ...files }, results: {}, due: new Set() };
      take(model);
      flush(model);
      return model.files;
    },
  };
}

describeOnScratch('a random playbook', () => {
  const test = onScratchNodes(['one', 'two']);
  const files = () =>
    Object.values(test.cluster.nodes).map((node) =>
      Object.fromEntries([...FILES, LOG].map((path) => [path, node.read(path)])),
    );

  for (let seed = FIRST; seed <= LAST; seed++) {
    it(`does what its steps say, and only what its plan has listed (seed ${seed})`, async () => {
      const { plays, outcomeOf } = generator(seed);
      const text = JSON.stringify(plays[0].tasks);
      test.cluster.nodes.one.write('/srv/a', 'x\n');
      test.cluster.nodes.two.write('/srv/b', 'y\n');
      for (const _ of ['on new nodes', 'again']) {
        const before = files();
        const plan = await test.run(plays, { dryRun: true });
        expect([errorsOf(plan), files()], text).to.eql(['', before]);
        const report = await test.run(plays);
        expect([errorsOf(report), files()], text).to.eql(['', before.map(outcomeOf)]);
        const [listed, made] = [plan, report].map(({ nodes }) =>
          nodes.flatMap(({ name, changes }) => changes.map(({ resource }) => `${name} ${resource}`)),
        );
        expect(listed, text).to.include.members(made);
      }
    }).timeout(60_000);
  }
});

// The forms of a plan, from reports that are made up here. test/lab/everyday.test.ts has a real one.
import { expect } from 'chai';
import fc from 'fast-check';
import { formatText } from '../../lib/cli/output.ts';
import { MOST_BYTES, planMarkdown } from '../../lib/cli/views/plan/markdown.ts';
import { briefLines } from '../../lib/cli/views/plan/summary.ts';
import { planLines, planSummary } from '../../lib/cli/views/plan.ts';
import { listNodes } from '../../lib/cli/views/words.ts';
import { provision } from '../support/cli.ts';

const workers = (length) => Array.from({ length }, (_, index) => `w-${index + 1}`);
const numbered = (length, word = 'line') => Array.from({ length }, (_, index) => `${word} ${index}\n`).join('');
const change = (resource, more = {}) => ({ task: 'app', action: 'update', resource, phase: 1, ...more });
const edit = (resource, before, after, more = {}) => change(resource, { diff: { before, after }, ...more });
const create = (resource, after, more = {}) => edit(resource, '', after, { action: 'create', ...more });
const restart = (more = {}) => change('app', { action: 'restart', isEffect: true, ...more });
const phase = (waves = [], more = {}) => ({
  validations: [],
  quiet: [],
  waves: waves.map((wave) => wave.map((node) => ({ node, disruptions: ['restart app'] }))),
  ...more,
});

function reportOf(names, changesOf, phases = [phase()]) {
  const nodes = names.map((name, index) => ({ name, status: 'planned', changes: changesOf(name, index) }));
  return { ok: true, changed: true, nodes, phases, warnings: [], notes: [] };
}

const plain = (lines) => lines.map((line) => formatText(line));
const shown = (report, view = {}) => plain(planLines(report, view));
const bodyOf = (report, view?) => shown(report, view).slice(3, shown(report, view).lastIndexOf(''));

describe('a plan', () => {
  it('begins with what is disturbed, and ends with it', () => {
    const reload = change('systemd', { action: 'reload', isEffect: true });
    const report = reportOf(
      workers(2),
      (_, index) => [
        edit('/a', 'x\n', 'y\n'),
        reload,
        restart(index ? { summary: 'pending from an earlier run' } : {}),
      ],
      [phase([['w-1'], ['w-2']], { validations: ['app -t'] })],
    );
    expect(plain([...planLines(report), planSummary(report)])).to.eql([
      'Disruptions',
      '  wave 1   w-1: restart app',
      '  wave 2   w-2: restart app (pending from an earlier run)',
      '',
      'Changes',
      '  app on w-1, w-2',
      '    ~ update /a',
      '        @@ -1,1 +1,1 @@',
      '        -x',
      '        +y',
      '    then reload systemd',
      '  validated first by app -t',
      '',
      'Plan: 6 changes on 2 nodes. It disturbs 2 nodes: restart app.',
    ]);
  });

  it('promises no quiet run while a change is unknown', () => {
    const report = reportOf(['a'], () => [change('/a', { action: 'unknown' })]);
    for (const lines of [shown(report), plain(briefLines(report, {}))])
      expect(lines[1]).to.include('1 change marked "unknown"');
  });

  it('joins like names, and keeps apart what differs in more than the name', () => {
    const dropIn = (unit) => create(`/etc/${unit}.service.d/p.conf`, 'x\n');
    const install = (name, irreversible = true) => change(name, { action: 'install', irreversible });
    const changes = [...['a', 'b', 'c'].map(dropIn), install('p'), install('q'), install('r'), install('s', false)];
    expect(bodyOf(reportOf(['n'], () => changes))).to.eql([
      '  app on n',
      '    + create /etc/{a,b,c}.service.d/p.conf',
      '        @@ -0,0 +1,1 @@',
      '        +x',
      '    + install p, q, r [cannot be rolled back]',
      '    + install s',
    ]);
  });

  it("leaves out a long new file, and a built-in task's many short ones, and says so", () => {
    const report = reportOf(['n'], () => [
      create('/long', numbered(31)),
      create('/short', numbered(30, 'mine')),
      edit('/gone', numbered(40), '', { action: 'remove' }),
      ...['/x/1', '/y/2'].map((path) => create(path, numbered(20, path), { task: 'proxy' })),
      edit('/changed', 'a\n', numbered(50, 'new'), { task: 'proxy' }),
    ]);
    const text = shown(report, { builtIn: ['proxy'] }).join('\n');
    for (const part of ['/long (+31 lines)', '+mine 29', '/gone (-40 lines)', '/y/2 (+20 lines)', '+new 49', '--full'])
      expect(text).to.include(part);
    expect(shown(report, { builtIn: ['proxy'], isFull: true }).join('\n'))
      .to.include('+line 30')
      .and.include('+/y/2 19')
      .and.not.include('--full');
  });

  it('shows once what differs only in the name and address of the node, and the one node that differs otherwise', () => {
    const nodes = new Map(workers(200).map((name, index) => [name, { address: `192.0.2.${index + 1}`, roles: [] }]));
    const report = reportOf(workers(200), (name) => [
      edit('/id', name === 'w-77' ? 'by hand\n' : 'old\n', `${name}.example.test ${nodes.get(name).address}:80\n`),
    ]);
    expect(bodyOf(report, { nodes }).filter((line) => !/@@|~/.test(line))).to.eql([
      '  app on w-1 to w-76, w-78 to w-200',
      '        -old',
      '        +<node>.example.test <address>:80',
      '  app on w-77',
      '        -by hand',
      '        +w-77.example.test 192.0.2.77:80',
    ]);
  });

  it('counts the diffs of one file beyond the first few', () => {
    const report = reportOf(workers(100), (_, index) => [edit('/id', 'old\n', `${index}\n`)]);
    expect(bodyOf(report).slice(-2)).to.eql(['  app on w-5 to w-100', '    ~ update /id (in 96 other ways)']);
  });

  it('lists a command as often as it runs', () => {
    const run = change('make all', { action: 'run' });
    expect(bodyOf(reportOf(['a', 'b'], () => [run, run]))).to.eql([
      '  app on a, b',
      ...Array(2).fill('    ~ run make all'),
    ]);
  });

  it('folds like waves, with their hooks and waits, but not one that differs', () => {
    const own = phase(workers(500).map((name) => [name]));
    for (const [turn] of own.waves) turn.hooks = [{ group: 'g', on: ['localhost'], before: `drain ${turn.node}` }];
    own.waves[499][0].disruptions = ['reboot the node'];
    own.waits = own.waves.map((_, index) => (index === 0 ? [] : [{ group: 'g', type: 'pause', summary: '60 s' }]));
    const report = reportOf(workers(500), () => [restart()], [own]);
    expect(shown(report).slice(1, 9)).to.eql([
      '  wave 1   w-1: restart app',
      '             before: drain w-1 (on localhost)',
      '  pause    60 s (before each wave)',
      '  waves 2-499  w-2 to w-499 (one at a time): restart app',
      '             before: drain w-2 (on localhost; 497 more like it)',
      '  pause    60 s',
      '  wave 500  w-500: reboot the node',
      '             before: drain w-500 (on localhost)',
    ]);
    expect(shown(report, { isFull: true }).filter((line) => line.includes('before: drain'))).to.have.length(500);
  });

  it('folds no canary into other waves, and no control plane into the workers beside it', () => {
    const [planes, [canary, ...others]] = [['cp-1', 'cp-2', 'cp-3'], workers(496)];
    const waves = Array.from({ length: 50 }, (_, index) =>
      [planes[index] ?? [], others.slice(10 * index, 10 * index + 10)].flat(),
    );
    const nodes = new Map([...planes, canary, ...others].map((name) => [name, { roles: [name[0]] }]));
    const report = reportOf([...nodes.keys()], () => [restart()], [phase([[canary], ...waves])]);
    expect(plain(briefLines(report, { nodes })).slice(1, -1)).to.eql([
      '  wave 1   w-1: restart app',
      '  waves 2-4  cp-1, cp-2, cp-3 (one at a time): restart app',
      '             w-2 to w-31 (10 at a time): restart app',
      '  waves 5-50  w-32 to w-491 (10 at a time): restart app',
      '  wave 51  w-492, w-493, w-494, w-495, w-496: restart app',
    ]);
  });

  it('folds the phases of a play with `serial`', () => {
    const report = reportOf(
      workers(500),
      (_, index) => [change('/a', { phase: 2 * index + 1 }), change('/b', { phase: 2 * index + 2 })],
      workers(500).flatMap((name) => [phase(), phase([[name]])]),
    );
    expect(shown(report).filter(Boolean)).to.eql([
      'Disruptions in 500 like phases of 1000 (2, 4, 6 and 497 more)',
      '  waves 1-500  w-1 to w-500 (one at a time): restart app',
      'Changes in 500 like phases of 1000 (1, 3, 5 and 497 more)',
      '  app on w-1 to w-500',
      '    ~ update /a',
      'Changes in 500 like phases of 1000 (2, 4, 6 and 497 more)',
      '  app on w-1 to w-500',
      '    ~ update /b',
    ]);
  });

  it('gives each node exactly its changes, folded or not', () => {
    const one = fc.record({
      task: fc.constantFrom('t', 'u'),
      action: fc.constantFrom('create', 'run'),
      resource: fc.constantFrom('/a/x.d/f', '/b/x.d/f', '/c/x.d/f', '/a/y.d/f', '/a/z.d/f', 'p', 'q', 'r', '/of/OWN'),
      irreversible: fc.boolean(),
    });
    const lists = fc.array(fc.array(one, { maxLength: 8 }), { minLength: 1, maxLength: 3 });
    fc.assert(
      fc.property(lists, fc.array(fc.nat(), { minLength: 1, maxLength: 14 }), fc.boolean(), (kinds, picks, isFull) => {
        const report = reportOf(workers(picks.length), (name, index) =>
          kinds[picks[index] % kinds.length].map((own) => ({
            ...own,
            resource: own.resource.replace('OWN', name),
            phase: 1,
          })),
        );
        const wanted = report.nodes.flatMap(({ name, changes }) =>
          changes.map(({ task, action, resource, irreversible }) =>
            [name, task, action, resource, irreversible].join(),
          ),
        );
        expect(readBack(shown(report, { isFull }))).to.have.members(wanted);
      }),
    );
  });

  for (const flags of ['plan --summary --full', 'plan --markdown --json', 'apply --markdown']) {
    it(`refuses ${flags}`, async () => {
      const { exitCode, stderr } = await provision(flags, {
        nodes: [{ name: 'a', address: '127.0.0.1', ssh: { port: 9 } }],
      });
      expect([exitCode, /--summary|--markdown/.test(stderr)]).to.eql([2, true]);
    });
  }
});

/** What a reader takes the lines of the changes to mean. */
function readBack(lines) {
  let [task, nodes] = ['', []];
  return lines.flatMap((line) => {
    const heading = /^ {2}(\w+) on (.*)/.exec(line);
    if (heading) [task, nodes] = [heading[1], heading[2].split(', ').flatMap(namesInRange)];
    const [, action, names, mark] = /^ {4}[+~] (\w+) (.*?)( \[cannot.*)?$/.exec(line) ?? [];
    if (!action) return [];
    const [, start, parts, end] = /^(.*)\{(.*)\}(.*)$/.exec(names) ?? [];
    const resources = parts ? parts.split(',').map((part) => start + part + end) : names.split(', ');
    return nodes.flatMap((node) =>
      resources.map((resource) => [node, task, action, resource.replace('<node>', node), Boolean(mark)].join()),
    );
  });
}

function namesInRange(range) {
  const [first, last = first] = range.match(/\d+/g).map(Number);
  return workers(last).slice(first - 1);
}

describe('many names of nodes', () => {
  for (const [names, text] of [
    [['cp-1', 'cp-2', ...workers(20)], 'cp-1, cp-2, w-1 to w-20'],
    [['08', '09', '10', '11', '12'].map((number) => `r1-n${number}.dc2.test`), 'r1-n08.dc2.test to r1-n12.dc2.test'],
    [workers(20).filter((_, index) => index % 2 === 0), 'w-1, w-3, w-5, w-7 and 6 more'],
  ])
    it(`become "${String(text)}"`, () => expect(listNodes(names, 4)).to.equal(text));
});

describe('a summary', () => {
  it('has a line for each task and group of nodes', () => {
    const names = ['cp-1', ...workers(499)];
    const report = reportOf(
      names,
      (name) => [
        create('/a', 'a\n'),
        ...(name === 'cp-1' ? [change('p', { task: 'other', action: 'install', irreversible: true })] : [change('/b')]),
        restart(),
      ],
      [phase([['w-1'], ['cp-1', ...names.slice(2, 251)], names.slice(251)])],
    );
    expect(plain(briefLines(report, {}))).to.eql([
      'Disruptions',
      '  wave 1   w-1: restart app',
      '  wave 2   cp-1, w-2 to w-250: restart app',
      '  wave 3   w-251 to w-499: restart app',
      '',
      'Changes',
      '  app    cp-1          create 1',
      '  app    w-1 to w-499  each: create 1, update 1',
      '  other  cp-1          [cannot be rolled back] install 1',
      '',
    ]);
  });

  it('fits one screen for 500 nodes that have little in common', () => {
    const names = workers(500).map((name, index) => `${(index * 7919).toString(36)}-${name}.rack.example.test`);
    const own = phase(names.map((name) => [name]));
    own.waves.forEach(([turn], index) => turn.disruptions.push(`restart unit-${index % 7}`));
    const report = reportOf(
      names,
      (_, index) =>
        Array.from({ length: 1 + (index % 9) }, (__, n) => change(`/${n}`, { task: `task ${(index * n) % 40}` })),
      [own],
    );
    const lines = plain(briefLines(report, {}));
    expect(lines).to.have.length(23);
    expect(lines[1]).to.match(/restart unit-0$/);
    expect(Math.max(...lines.map(({ length }) => length))).to.be.at.most(100);
    expect(lines.filter((line) => /and \d+ more lines/.test(line))).to.have.length(2);
  });
});

describe('a plan in Markdown', () => {
  const markdown = (report, view = {}, remarks = []) => planMarkdown({ report, remarks, cluster: 'prod' }, view);
  /** What lies outside the code blocks, by CommonMark's rule for their end. */
  const outside = (text) =>
    text
      .replaceAll(/^```\w+\n[^]*?^ {0,3}`{3,}[ \t]*$/gm, 'BLOCK')
      .split('\n')
      .filter(Boolean);
  const frame = (title) => [`<details><summary>${title}</summary>`, 'BLOCK', '</details>'];

  it('has the summary in the open and the whole plan below, with signs where they get colours', () => {
    const text = markdown(reportOf(['a'], () => [edit('/a', '+same\nx\n', '+same\ny\n'), create('/b', numbered(50))]));
    expect(outside(text)).to.eql(['### Plan for `prod`: 2 changes on 1 node', 'BLOCK', ...frame('The whole plan')]);
    expect(text.match(/^[+-].*/gm).slice(0, 3)).to.eql(['-        x', '+        y', '+     create /b']);
    expect(text).to.include('line 49');
  });

  it("keeps users' text in its code blocks, and off the start of a line", () => {
    const pieces = ['```', '````', '~~~', '\n', '\r', ' ', '\t', '/merge', '>>>', '@all', '</details>', '<b>', '#1'];
    const odd = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 6 }).map((parts) => parts.join(''));
    fc.assert(
      fc.property(odd, odd, (one, other) => {
        const own = phase([['a']], { validations: [one] });
        own.waves[0][0] = { node: 'a', disruptions: [one], hooks: [{ group: one, on: ['a'], before: other }] };
        const report = reportOf(
          ['a'],
          () => [edit(one, `${one}\nx`, `${one}\n${other}`, { task: other, summary: one })],
          [own],
        );
        const text = markdown(report, {}, [one, `  ${other}`]);
        expect(outside(text).slice(1)).to.eql(['BLOCK', 'BLOCK', ...frame('The whole plan')]);
        expect(text).not.to.match(/^[/>]|\r/m);
      }),
    );
  });

  it('is folded, and then cut, to fit a comment, unless it is asked for in full', () => {
    const long = reportOf(['a'], () => [create('/big', numbered(9000, 'ü'))]);
    expect(markdown(long)).to.include('/big (+9000 lines)');
    expect(markdown(long, { isFull: true })).to.include('ü 8999');
    const many = reportOf(['a'], () =>
      workers(900).map((name) => edit(`/${name}`, 'x\n', `${'€'.repeat(40)}${name}\n`)),
    );
    const text = markdown(many, {}, workers(5000));
    expect(Buffer.byteLength(text)).to.be.within(MOST_BYTES - 1000, MOST_BYTES);
    expect(text.match(/cut here/g)).to.have.length(2);
    expect(outside(text).slice(-3)).to.eql(frame('The plan, with like changes folded'));
  });

  it('says in its heading that the plan has failed, or that there is nothing to do', () => {
    const of = (node, ok) => markdown({ ok, nodes: [{ name: 'a', changes: [], ...node }], phases: [] });
    expect(of({ status: 'unchanged' }, true)).to.equal('### Plan for `prod`: no changes on 1 node\n');
    expect(of({ status: 'unreachable', error: {} }, false)).to.match(/^### Plan for `prod`: failed/);
  });
});

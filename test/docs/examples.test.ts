// Tries the examples in README.md and docs/*.md. The convention for writing them:
//
//   ```yaml         An inventory, or some of its top-level sections; BASE below supplies the others. Files that it
//                   names need not exist. With "plays" it is a playbook. With "kind" it is only parsed.
//   ```yaml other   Any other YAML, such as a part of a playbook or another tool's file. It is only parsed.
//   ```sh           Each call of provision must pass the real parser. In ```console, only lines after "$ " count.
//   `provision ...` In a sentence or a table, the command and its flags must exist.
import { expect } from 'chai';
import { parse, parseAllDocuments, stringify } from 'yaml';
import { buildProgram } from '../../lib/cli/program.ts';
import { loadPlaybook } from '../../lib/playbook/playbook.ts';
import { TASKS } from '../../tasks/index.ts';
import { parseOnly } from '../cli/parser.ts';
import { problemsOf } from '../support/describe.ts';
import { scratchFolder } from '../support/scratch.ts';
import { blocksOf, callsIn, linesOf, PAGES, proseOf } from './pages.ts';

const BASE = {
  nodes: [
    ...[1, 2].map((n) => ({ name: `lb-${n}`, address: `192.0.2.${10 + n}`, roles: ['balancer'] })),
    ...[1, 2, 3].map((n) => ({ name: `cp-${n}`, address: `192.0.2.${12 + n}`, roles: ['control-plane'] })),
    { name: 'w-1', address: '192.0.2.16', roles: ['worker'], labels: { zone: 'a', ingress: 'public' } },
    { name: 'w-2', address: '192.0.2.17', roles: ['worker'], labels: { zone: 'b' } },
  ],
  proxy: { http: 'http://proxy.example.test:3128', https: 'http://proxy.example.test:3128' },
  vrrpIps: [{ ip: '192.0.2.250', purpose: 'business' }, '192.0.2.251'],
};

for (const page of PAGES) {
  describe(`the examples in ${page}`, () => {
    const blocks = blocksOf(page);
    for (const { body, label, line } of blocks.filter(({ language }) => /^ya?ml$/.test(language))) {
      it(`have valid YAML at line ${line}`, () => checkYaml(body, label));
    }

    for (const args of blocks.flatMap(linesOf).flatMap(callsIn)) {
      it(`parse: provision ${args.join(' ')}`, () => parseOnly(args));
    }

    const mentions = [...proseOf(page).matchAll(/`(provision [^`]+)`/g)].flatMap(([, span]) => callsIn(span));
    if (mentions.length > 0)
      it('name real commands and flags', () => expect(mentions.flatMap(unknownWords)).to.eql([]));
  });
}

async function checkYaml(body, label) {
  const documents = parseAllDocuments(body);
  expect(documents.flatMap(({ errors }) => errors.map(({ message }) => message))).to.eql([]);
  if (label === 'other' || documents.some((document) => document.has('kind'))) return;
  const data = parse(body);
  if ('plays' in data) return checkPlaybook(body);
  const hint = 'If this is no inventory, open the block with ```yaml other';
  expect(Array.isArray(data), hint).to.equal(false);
  const missing = Object.entries(BASE).filter(([key]) => !(key in data) && !(key === 'vrrpIps' && 'nodes' in data));
  const problems = problemsOf(body + missing.map(([key, value]) => stringify({ [key]: value })).join(''));
  expect(problems.filter((problem) => !problem.includes('no such file')).join('\n'), hint).to.equal('');
}

async function checkPlaybook(body) {
  loadPlaybook(
    `${scratchFolder({ 'playbook.yaml': body })}/playbook.yaml`,
    TASKS.map(({ name }) => name),
  );
}

function unknownWords([name, ...args]) {
  const program = buildProgram(() => {});
  if (/^(help|--help|--version|[A-Z]+|\.\.\.)$/.test(name)) return [];
  const command = program.commands.find((candidate) => candidate.name() === name);
  if (!command) return [name];
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const flags = ['--help', ...command.options.flatMap(({ short, long }) => [short, long])];
  return own
    .filter((word) => /^--?\w/.test(word) && !flags.includes(word.split('=')[0]))
    .map((word) => `${name} ${word}`);
}

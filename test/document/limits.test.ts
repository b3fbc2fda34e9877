import { readFileSync, truncateSync } from 'node:fs';
import { expect } from 'chai';
import { LIMITS } from '../../lib/document/limits.ts';
import { readSource } from '../../lib/document/text-file.ts';
import { packagePath } from '../../lib/package-files.ts';
import { problemsOf } from '../support/describe.ts';
import { inventoryFile } from '../support/scratch.ts';

describe('the limits of input', () => {
  it('refuses a file that is too large', () => {
    const file = inventoryFile('');
    truncateSync(file, LIMITS.megabytes * 1024 * 1024);
    expect(readSource(file)).to.have.length(LIMITS.megabytes * 1024 * 1024);
    truncateSync(file, LIMITS.megabytes * 1024 * 1024 + 1);
    expect(() => readSource(file)).to.throw('larger than 32 MB');
  });

  for (const depth of [70, 1500, 20_000]) {
    it(`refuses ${depth} levels of nesting`, () => {
      expect(problemsOf(`nodes: ${'['.repeat(depth)}${']'.repeat(depth)}`)[0]).to.include('64 levels');
    });
  }

  it('refuses aliases that multiply, and one that holds itself', () => {
    const levels = Array.from({ length: 9 }, (_, n) => `x-${n + 1}: &a${n + 1} [${Array(10).fill(`*a${n}`).join()}]`);
    expect(problemsOf(['x-0: &a0 a', ...levels].join('\n'))[0]).to.include('more than 1000000 values');
    expect(problemsOf('nodes: &a [*a]')[0]).to.include('refer to themselves');
    expect(problemsOf('&a { <<: *a }')[0]).to.include('refer to themselves');
  });

  it('refuses too many lines or values before it parses them', () => {
    expect(problemsOf('#\n'.repeat(LIMITS.lines + 1))[0]).to.include('it has more than 2000000 lines');
    expect(problemsOf(`nodes: [${'"",'.repeat(LIMITS.values)}]`)[0]).to.include('it has more than 1000000 values');
  });

  it('refuses too many nodes, with one error', () => {
    const problems = problemsOf(
      `x-n: &n { name: a, address: 192.0.2.1 }\nnodes: [${Array(LIMITS.nodes + 1)
        .fill('*n')
        .join()}]`,
    );
    expect(problems).to.eql(['inventory.yaml:2:1: nodes: the limit is 10000 entries']);
  });

  it('places a mistake in a long file', () => {
    const lines = Array.from({ length: 2000 }, (_, n) => `  - { name: n${n}, address: 10.0.${n >> 8}.${n & 255} }\n`);
    expect(problemsOf(`nodes:\n${lines.join('')}  - { name: last, address: nowhere }\n`).join()).to.match(
      /^inventory.yaml:2002:28: nodes\[2000\].address/,
    );
  });

  it('counts the errors beyond the first thousand', () => {
    const problems = problemsOf(`nodes: [${Array(1200).fill('a').join()}]`);
    expect(problems).to.have.length(1001);
    expect(problems.at(-1)).to.include('200 more errors');
  });

  it('states each limit in the manual', () => {
    const [, table] = /## Limits(.*?)\n## /s.exec(readFileSync(packagePath('docs/inventory.md'), 'utf8'));
    for (const limit of Object.values(LIMITS)) expect(table).to.include(`| ${limit.toLocaleString('en')} `);
  });
});

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { resolveSecrets } from '../../lib/inventory/secrets.ts';
import { load, problemsOf, warningsOf } from '../support/describe.ts';

const inventoryWith = (...sources) => ({
  nodes: sources.map((password, index) => ({ name: `n${index}`, address: `192.0.2.${index + 1}`, ssh: { password } })),
});
const secretsOf = (sources, files?) => load(inventoryWith(...sources), files).nodes.map(({ ssh }) => ssh.password);

describe('secrets', () => {
  before(() => Object.assign(process.env, { TEST_SECRET: ' from env ', TEST_EMPTY: '' }));
  after(() => ['TEST_SECRET', 'TEST_EMPTY'].forEach((name) => delete process.env[name]));

  it('come from text, the environment, a file or a command', async () => {
    const sources = [
      ' text ',
      { env: 'TEST_SECRET' },
      { file: 'a' },
      { command: ['cat', 'b'] },
      { command: ['echo', '$HOME; x'] },
    ];
    const values = await resolveSecrets(secretsOf(sources, { a: '\uFEFFfrom file \r\n', b: 'one\ntwo\n' }));
    expect([...values.values()]).to.eql([' text ', ' from env ', 'from file ', 'one\ntwo', '$HOME; x']);
  });

  it('are not resolved by loading, and then once for each source', async () => {
    const source = { command: ['sh', '-c', 'echo ran | tee -a log'] };
    const secrets = secretsOf([source, { ...source }]);
    const log = join(secrets[0].folder, 'log');
    expect(existsSync(log)).to.equal(false);
    await resolveSecrets(secrets);
    expect(readFileSync(log, 'utf8')).to.equal('ran\n');
  });

  it('report all failures together, each at its place, without what a command printed', async () => {
    const failing = [
      [{ env: 'TEST_EMPTY' }, 'TEST_EMPTY is not set, or empty'],
      [{ file: 'missing' }, 'no such file'],
      [{ file: 'empty' }, 'the secret is empty'],
      [{ file: 'latin1' }, 'not UTF-8'],
      [{ command: './pass show x' }, 'was not found'],
      [{ command: ['sh', '-c', 'echo hunter2; echo locked >&2; exit 3'] }, 'sh failed (3): locked'],
    ];
    const files = { empty: '\n', latin1: Buffer.from('é', 'latin1') };
    const error = await resolveSecrets(
      secretsOf(
        failing.map(([source]) => source),
        files,
      ),
    ).catch((thrown) => thrown);
    for (const [index, [, message]] of failing.entries()) {
      expect(error.problems[index].message).to.include(message);
      expect(error.problems[index].place)
        .to.match(/:\d+:\d+: /)
        .and.include(`nodes[${index}].ssh.password`);
    }
    expect(error.message).not.to.include('hunter2');
  });

  it('must name exactly one source', () => {
    for (const source of ['', {}, { env: 'A', file: 'b' }, { env: '$A' }, { command: [] }, ['a']])
      expect(problemsOf(inventoryWith(source)), JSON.stringify(source)).to.have.length(1);
  });

  it('warn about a variable that will not be expanded', () => {
    expect(warningsOf(inventoryWith('${PASSWORD}')).join()).to.include('Write { env: NAME }');
  });
});

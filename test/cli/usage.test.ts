import { spawnSync } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { expect } from 'chai';
import { buildProgram } from '../../lib/cli/program.ts';
import { packagePath } from '../../lib/package-files.ts';
import { callsIn } from '../docs/pages.ts';
import { PROVISION, provision } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { offline } from './offline.ts';
import { parseOnly } from './parser.ts';

describe('the command line', () => {
  for (const name of buildProgram(() => {}).commands.map((command) => command.name())) {
    it(`${name} --help has an example that parses`, async () => {
      const { stdout, exitCode } = await offline([name, '--help']);
      expect(exitCode).to.equal(0);
      const examples = /Examples?:\n(.*)/s.exec(stdout)[1].split('\n').flatMap(callsIn);
      expect(await Promise.all(examples.map(parseOnly))).to.include(name);
    });
  }

  const mistakes = {
    valdate: 'Did you mean validate?',
    'validate --jsno': 'Did you mean --json?',
    render: "required option '--out <folder>'",
    'validate a b': 'too many arguments',
    'plan --concurrency 0': 'a whole number from 1',
  };
  for (const [args, message] of Object.entries(mistakes)) {
    it(`exits 2 for "${args}", also as JSON`, async () => {
      const { stderr, stdout, exitCode } = await offline(args);
      expect({ stdout, exitCode }).to.eql({ stdout: '', exitCode: 2 });
      expect(stderr).to.include(message);
      const { ok, errors } = JSON.parse((await offline(`${args} --json`)).stdout);
      expect(ok).to.equal(false);
      expect(errors[0].message).to.include(message);
    });
  }

  it('shows the help and exits 2 without a command', async () => {
    const { stderr, exitCode } = await offline([]);
    expect(stderr).to.include('Usage: provision');
    expect(exitCode).to.equal(2);
  });

  it('colours nothing in a pipe, and lets NO_COLOR outrank FORCE_COLOR', async () => {
    expect((await provision('validate none.yaml')).stderr).to.match(/^error: none/);
    expect((await offline('validate none.yaml', { env: { FORCE_COLOR: '1' } })).stderr).to.include('\x1B[31m');
    expect((await offline('validate none.yaml', { env: { FORCE_COLOR: '1', NO_COLOR: '1' } })).stderr).to.match(
      /^error: none/,
    );
  });

  it('fits its help into a narrow terminal', () => {
    const program = buildProgram(() => {});
    for (const command of [program, ...program.commands]) {
      const lines = command
        .configureOutput({ getOutHelpWidth: () => 44 })
        .helpInformation()
        .split('\n')
        .slice(1);
      expect(lines.filter((line) => line.length > 44)).to.eql([]);
    }
  });

  it('reads an inventory from a pipe', () => {
    const line = 'echo "nodes: [{ name: a, address: 192.0.2.1 }]" | "$0" "$1" validate /dev/stdin';
    expect(spawnSync('sh', ['-c', line, process.execPath, PROVISION], { encoding: 'utf8' }).stdout).to.include(
      'valid: 1 node',
    );
  });

  it('validates with the schemas that the build compiled', async () => {
    const spy = `const { readFileSync } = fs; fs.readFileSync = (...all) => (console.error(String(all[0])), readFileSync(...all));`;
    const folder = scratchFolder({ 'spy.cjs': `const fs = require('fs'); ${spy}` });
    const { stderr } = await provision('validate', packagePath('inventory/behind-proxy.yaml'), {
      env: { NODE_OPTIONS: `--require=${folder}/spy.cjs` },
    });
    expect(stderr).to.include('dist/cli.js').and.not.include('dist/ajv.js');
  });

  it('shows control characters in a name instead of sending them', async () => {
    expect((await offline(['validate', '\x1B[2J'])).stderr)
      .to.include('\\x1b[2J')
      .and.not.include('\x1B');
  });

  it('ends quietly when the reader of its output has gone', async () => {
    const running = provision('schema');
    running.stdout.destroy();
    expect(await running).to.include({ exitCode: 0, stderr: '' });
  });

  it('fails with one line when its output cannot be written', async () => {
    const readOnly = openSync(new URL(import.meta.url), 'r');
    const { status, stderr } = spawnSync(process.execPath, [PROVISION, 'schema'], {
      stdio: ['ignore', readOnly, 'pipe'],
      encoding: 'utf8',
    });
    closeSync(readOnly);
    expect(stderr).to.match(/^error: cannot write the output: .*\n$/);
    expect(status).to.equal(1);
  });
});

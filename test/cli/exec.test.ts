import { expect } from 'chai';
import { execa } from 'execa';
import { resultLines } from '../../lib/cli/commands/exec.ts';
import { parseResult } from '../../lib/project/exec.ts';
import { shellScript } from '../../lib/remote/quote.ts';

const LIMIT = 8 * 1024 * 1024;
const run = async (script) =>
  parseResult((await execa('sh', ['-c', shellScript('lib/project/shell/exec.sh', 15, script)])).stdout);
const letters = (count) => `head -c ${count} /dev/zero | tr '\\0' x`;

describe('the output of exec', () => {
  it('is whole up to the limit', async () => {
    const { stdout, ...rest } = await run(`${letters(LIMIT)}; echo said >&2`);
    expect({ length: stdout.length, ...rest }).to.eql({ length: LIMIT, stderr: 'said', exitCode: 0 });
  });

  for (const [stream, other, descriptor] of [
    ['stdout', 'stderr', 1],
    ['stderr', 'stdout', 2],
  ]) {
    it(`is marked where ${stream} is cut, and the command runs to its end`, async () => {
      const result = await run(
        `${letters(LIMIT + 300_000)} >&${descriptor} && printf end >&${3 - descriptor} && exit 7`,
      );
      expect(result[stream].length).to.equal(LIMIT);
      expect([result[other], result.exitCode, result.truncated]).to.eql(['end', 7, { [stream]: 300_000, [other]: 0 }]);
      expect(JSON.stringify(resultLines(['w-1'], { ...result, [stream]: 'x' }, 15))).to.include(
        `[${stream} truncated at 8 MB: 300000 more bytes are not shown]`,
      );
    });
  }

  it('is no success without a status', () => {
    expect(() => parseResult('out\0\0stdout 0\nstderr 0')).to.throw('exit status of the command was lost');
  });
});

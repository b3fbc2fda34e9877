import { createHash, randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { provision, succeed } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { attachLab } from './harness/index.ts';
import { bareInventory, playbook } from './support/playbooks.ts';

const lab = attachLab();
const two = bareInventory(lab, ['w-1', 'w-2']);
const on = async (script, name = 'w-1') => (await lab.exec(name, script, { reject: false })).stdout;

describe('playbooks with a file of 100 MB [long]', () => {
  before(() => lab.reset(['w-1', 'w-2']));
  const source = join(scratchFolder(), 'large');
  const flags = playbook([{ file: { path: '/srv/large', src: source } }]);
  const write = () => {
    const content = Buffer.alloc(100 * 2 ** 20, randomBytes(65_537));
    writeFileSync(source, content);
    return `${createHash('sha256').update(content).digest('hex')}  -`;
  };
  // Reports the most memory that the program has held.
  const meter = join(
    scratchFolder({ 'meter.cjs': "process.on('exit', () => console.error(process.resourceUsage().maxRSS))" }),
    'meter.cjs',
  );
  const megabytesFor = async (args, inventory) => {
    const { stderr, exitCode, all } = await provision(args, inventory, {
      env: { NODE_OPTIONS: `--require ${meter}` },
    });
    expect(exitCode, all).to.equal(0);
    return Math.round(Number(stderr.split('\n').at(-1)) / 1024);
  };
  let digest, idle;

  it('stream it to two nodes, in less memory than one copy takes', async () => {
    digest = write();
    idle = await megabytesFor(['plan', ...flags], two);
    const busy = await megabytesFor(['apply', ...flags], two);
    console.log(`        peak memory: ${idle} MB for the plan, ${busy} MB for the upload`);
    expect(busy - idle).to.be.below(100);
    for (const name of ['w-1', 'w-2']) expect(await on('sha256sum </srv/large', name)).to.equal(digest);
  });

  it('compare, replace and roll it back without fetching it', async () => {
    expect((await succeed(['apply', ...flags], two)).changed).to.equal(false);
    const next = write();
    await succeed(['apply', ...flags], two);
    expect(await on('sha256sum </srv/large')).to.equal(next);
    expect((await megabytesFor(['rollback'], two)) - idle).to.be.below(30);
    expect(await on('sha256sum </srv/large')).to.equal(digest);
  });
});

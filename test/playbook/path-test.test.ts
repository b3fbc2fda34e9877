import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { expect } from 'chai';
import { pathTest } from '../../lib/playbook/modules/path-test.ts';
import { scratchFolder } from '../support/scratch.ts';

const NAMES = [
  'app-1.2/bin',
  'my app/it\'s "$HOME" 1',
  'odd[1]/x',
  'back\\slash/x',
  'dots/.hidden',
  'bare/x',
  'a^/x',
  'a]/x',
];
const root = scratchFolder(Object.fromEntries(NAMES.map((name) => [name, ''])));

describe('the path of creates and removes', () => {
  for (const [path, exists] of Object.entries({
    'app-*/bin': true,
    'app-*/lib': false,
    'app-?.[0-9]/bin': true,
    'app-[!1]*/bin': false,
    'a[^]/x': true,
    'bar[^x]/x': false,
    'a[]]/x': true,
    'my app/it\'s "$HOME" *': true,
    'my[ ]app': true,
    'my *x': false,
    'odd[1]/x': true,
    'odd[': false,
    'back\\s*/x': true,
    'dots/*': false,
    'dots/.*': true,
    'bare/.*': false,
    '{bare,dots}*': false,
    '$(touch made)*': false,
    '[$(touch made);]`touch made`': false,
  })) {
    it(`${path} ${exists ? 'matches' : 'does not match'}`, () => {
      for (const shell of ['sh', 'bash']) {
        const status = (wanted) => spawnSync(shell, ['-c', pathTest(`${root}/${path}`, wanted)], { cwd: root }).status;
        expect([status(true), status(false)]).to.eql(exists ? [0, 1] : [1, 0]);
      }
      expect(readdirSync(root)).not.to.include('made');
    });
  }
});

// The lab has only Debian, so these show no more than which commands the other systems are given.
import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { chosenPackage, installStep } from '../../lib/resources/package.ts';
import { scratchFolder } from '../support/scratch.ts';

describe('a package on a system with', () => {
  const installs = {
    dnf: 'dnf -q -y install new',
    zypper: 'zypper --quiet --non-interactive install --no-recommends new',
  };
  for (const [manager, install] of Object.entries(installs)) {
    it(`${manager} is looked up with rpm, installed with ${manager}, and removed without its dependents`, async () => {
      const folder = scratchFolder({ standIn: '#!/bin/sh\necho "${0##*/} $*"\n[ "$*" != "-q new" ]\n' });
      chmodSync(join(folder, 'standIn'), 0o755);
      for (const name of [manager, 'rpm']) symlinkSync('standIn', join(folder, name));
      const run = async (script) =>
        (await execa('/bin/sh', ['-c', script], { env: { PATH: folder }, extendEnv: false })).stdout;
      const operationsFor = async (name, isPresent) => {
        const look = chosenPackage(name, isPresent).look(undefined);
        return look.parse([Buffer.from(await run(look.scripts[0]))])?.operations;
      };
      expect([await operationsFor('old', true), await operationsFor('new', false)]).to.eql([undefined, undefined]);
      expect(await run(installStep(await operationsFor('new', true)).script)).to.equal(install);
      expect(await run((await operationsFor('old', false))[0].script)).to.equal('rpm --erase old');
    });
  }
});

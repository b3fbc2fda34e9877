import { chmodSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { allProbes, ask } from '../../lib/remote/probe.ts';
import { chosenPackage, installStep } from '../../lib/resources/package.ts';
import { scratchFolder } from '../support/scratch.ts';

const shellWith = (PATH) => ({
  async run(script) {
    const { stdout, exitCode } = await execa('/bin/sh', ['-c', script], {
      env: { PATH },
      extendEnv: false,
      stripFinalNewline: false,
    });
    return { stdout: Buffer.from(stdout), stderr: '', status: exitCode };
  },
});

describe('packages on a system with dpkg', () => {
  it('are looked up together, and each gets its own answer', async () => {
    const folder = scratchFolder({
      'apt-get': '',
      'dpkg-query': `#!/bin/sh
        shift 4
        echo "$*" >>"$PATH/calls"
        for name; do case $name in
          lib | libc | libc:i386) printf '|%s install ok installed' "\${name%:*}" ;;
          half) printf '|half install ok half-configured' ;;
          gone) printf '|gone deinstall ok config-files' ;;
        esac; done`,
    });
    for (const name of ['apt-get', 'dpkg-query']) chmodSync(join(folder, name), 0o755);
    const names = ['gone', 'lib', 'li', 'half', 'libc', 'libc:i386', 'libc:arm64', 'c'];
    const found = await ask(
      shellWith(folder),
      allProbes(names.map((name) => chosenPackage(name, true).look(undefined))),
    );
    expect(names.filter((_, index) => !found[index])).to.eql(['lib', 'libc', 'libc:i386']);
    expect(readFileSync(join(folder, 'calls'), 'utf8')).to.equal('gone lib li half libc c\nlibc:i386\nlibc:arm64\n');
  });
});

// The lab has only Debian, so these show no more than which commands the other systems are given.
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
      const operationsFor = async (name, isPresent) =>
        (await ask(shellWith(folder), chosenPackage(name, isPresent).look(undefined)))?.operations;
      expect([await operationsFor('old', true), await operationsFor('new', false)]).to.eql([undefined, undefined]);
      expect(await run(installStep(await operationsFor('new', true)).script)).to.equal(install);
      expect(await run((await operationsFor('old', false))[0].script)).to.equal('rpm --erase old');
    });
  }
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { allProbes, ask } from '../../lib/remote/probe.ts';
import { chosenPackage, installStep, providersOf, systemPackage } from '../../lib/resources/package.ts';
import { scratchFolder } from '../support/scratch.ts';
import { failureOf, shellWith, standIns } from './support.ts';

const entry = (name, state = 'installed', more = '') =>
  `Package: ${name}\nStatus: install ok ${state}\nVersion: 1\nMaintainer: x\nDescription: x\n${more || 'Architecture: all'}\n`;
const DATABASE = [
  entry('dpkg'),
  entry('lib'),
  entry('libc', 'installed', 'Architecture: amd64\nMulti-Arch: same'),
  entry('libc', 'config-files', 'Architecture: i386\nMulti-Arch: same'),
  entry('half', 'half-configured', 'Architecture: all\nProvides: half-virtual'),
  entry('gone', 'config-files', 'Architecture: all\nProvides: gone-virtual'),
  entry('postfix', 'installed', 'Architecture: all\nProvides: mailer, real, versioned (= 2)'),
  entry('exim', 'installed', 'Architecture: all\nProvides: mailer'),
].join('\n');

/** The real dpkg-query, on a database of its own. */
function debian(status = DATABASE) {
  const database = scratchFolder({ status });
  const folder = standIns(
    {
      'apt-get': '',
      'apt-cache': 'case $* in *" real") echo "  Candidate: 1.0" ;; *) echo "  Candidate: (none)" ;; esac',
      'dpkg-query': `echo call >>${database}/calls; exec /usr/bin/dpkg-query --admindir ${database} "$@"`,
      haproxy: '',
    },
    ['awk', 'grep'],
  );
  return { shell: shellWith(folder), calls: () => readFileSync(join(database, 'calls'), 'utf8').match(/call/g).length };
}

async function needingChange(shell, names, isPresent) {
  const found = await ask(shell, allProbes(names.map((name) => chosenPackage(name, isPresent).look(undefined))));
  return names.filter((_, index) => found[index]);
}

describe('packages on a system with dpkg', () => {
  const names = ['gone', 'lib', 'li', 'half', 'libc', 'libc:amd64', 'libc:i386', 'c'];

  it('each get their own answer', async () => {
    expect(await needingChange(debian().shell, names, true)).to.eql(['gone', 'li', 'half', 'libc:i386', 'c']);
    expect(await needingChange(debian().shell, names, false)).to.eql(['lib', 'half', 'libc', 'libc:amd64']);
  });

  it('are looked up with one call when they are installed', async () => {
    const { shell, calls } = debian();
    expect(await needingChange(shell, ['lib', 'libc', 'exim'], true)).to.eql([]);
    expect(calls()).to.equal(1);
  });

  it('count as installed through an installed provider, unless there is a real package of that name', async () => {
    const virtual = ['mailer', 'versioned', 'mail', 'real', 'half-virtual', 'gone-virtual'];
    const { shell } = debian();
    expect(await needingChange(shell, virtual, true)).to.eql(['mail', 'real', 'half-virtual', 'gone-virtual']);
    expect(await needingChange(shell, virtual, false)).to.eql([]);
    expect(await ask(shell, allProbes(['mailer', 'real'].map(providersOf)))).to.eql([['exim', 'postfix'], []]);
  });

  for (const [title, status] of Object.entries({ damaged: `${DATABASE}\nno field\n`, empty: '' })) {
    it(`are neither absent nor missing when the database is ${title}`, async () => {
      const { shell } = debian(status);
      for (const isPresent of [true, false])
        expect(await failureOf(needingChange(shell, ['lib'], isPresent))).to.match(
          /database cannot be read.*Repair it/,
        );
      expect(await ask(shell, systemPackage({ name: 'haproxy', program: 'haproxy' }).look(undefined))).to.equal(
        undefined,
      );
    });
  }
});

describe('packages on a system with rpm', () => {
  const withRpm = (rpm) => shellWith(standIns({ dnf: '', rpm }, ['grep']));

  it('count as installed through a provider, which is never removed in their place', async () => {
    const shell = withRpm(
      'case $* in *"--whatprovides mailer") echo postfix ;; "-q rpm") ;; *) echo "not installed"; exit 1 ;; esac',
    );
    expect(await needingChange(shell, ['mailer', 'other'], true)).to.eql(['other']);
    expect(await needingChange(shell, ['mailer'], false)).to.eql([]);
  });

  it('are not absent when the database cannot be opened, or is empty', async () => {
    for (const cause of ['echo "error: cannot open Packages database" >&2', 'true']) {
      const shell = withRpm(`${cause}; echo "not installed"; exit 1`);
      expect(await failureOf(needingChange(shell, ['a'], false))).to.include('database cannot be read');
    }
  });
});

// test/lab/rpm has the real zypper, but only among the long tests.
describe('an install by zypper', () => {
  async function statusWith(zypper, rpm = '') {
    const shell = shellWith(standIns({ zypper: `exit ${zypper}`, rpm }, ['awk']));
    return (await shell.run(installStep([{ type: 'install', name: 'new' }]).script)).status;
  }

  it('has succeeded past a skipped repository only if the package is there', async () => {
    expect([await statusWith(106), await statusWith(106, 'exit 1'), await statusWith(104)]).to.eql([0, 1, 104]);
  });
});

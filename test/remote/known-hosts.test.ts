import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import { HostKeys } from '../../lib/remote/host-keys.ts';
import { fingerprint, hashedName, indexKnownHosts } from '../../lib/remote/known-hosts.ts';
import { resolveLogin } from '../../lib/remote/login.ts';
import { scratchFolder } from '../support/scratch.ts';
import { blobOf, knownHosts, newKey, publicKeyOf } from './support.ts';

const [keyFile, otherFile] = [newKey(), newKey()];
const [KEY, OTHER] = [keyFile, otherFile].map(publicKeyOf);

function verify(file, settings = {}) {
  const login = resolveLogin({ host: 'cp1.test', knownHosts: file, ...settings }, new Map());
  try {
    new HostKeys().verify(login, blobOf(keyFile));
    return 'trusted';
  } catch (error) {
    return error.message;
  }
}

describe('known_hosts', () => {
  it('finds the same lines for a name as ssh-keygen -F', () => {
    const name = fc.constantFrom('a', 'ab', 'b.a', '[a]:2222', '[ab]:22', '::1');
    const pattern = fc.oneof(name, fc.constantFrom('*', '?', 'a*', '*.a', 'A', '[a*]:*', '!a', '!*b', '[?]:2222'));
    const hosts = fc.oneof(
      name.map(hashedName),
      fc.uniqueArray(pattern, { minLength: 1, maxLength: 3 }).map((list) => list.join(',')),
    );
    const marker = fc.constantFrom('', '', '@revoked ', '@cert-authority ', '# ', '  ');
    const line = fc.tuple(marker, hosts).map((parts) => `${parts.join('')} ${KEY}`);
    fc.assert(
      fc.property(fc.array(line, { minLength: 15, maxLength: 25 }), name, (lines, wanted) => {
        const file = knownHosts(...lines);
        const { stdout } = spawnSync('ssh-keygen', ['-F', wanted, '-f', file], { encoding: 'utf8' });
        const found = indexKnownHosts(readFileSync(file, 'utf8'), 'line')(wanted);
        const expected = [...stdout.matchAll(/found: line (\d+)/g)].map(([, number]) => `line:${number}`);
        expect(found.map(({ place }) => place)).to.have.members(expected);
      }),
      { numRuns: 60 },
    );
  });

  it('prints the fingerprint that ssh-keygen does', () => {
    expect(String(spawnSync('ssh-keygen', ['-lf', keyFile]).stdout)).to.include(` ${fingerprint(blobOf(keyFile))} `);
  });

  const CASES: [string, string[], object, RegExp][] = [
    ['a list of names, in any case', [`other,CP1.test ${KEY} a comment`], {}, /trusted/],
    ['Windows line ends, a byte order mark and tabs', [`\uFEFFcp1.test\t${KEY}\r`], {}, /trusted/],
    ['broken lines among good ones', ['cp1.test', '|1|x ssh-rsa x', '@what', `cp1.test ${KEY}`], {}, /trusted/],
    ['an old key beside the new one', [`cp1.test ${OTHER}`, `cp1.test ${KEY}`], {}, /trusted/],
    ['a hashed name with a port', [`${hashedName('[cp1.test]:2222')} ${KEY}`], { port: 2222 }, /trusted/],
    ['an entry without a port, on another port', [`cp1.test ${KEY}`], { port: 2222 }, /trusted/],
    ['an entry for another port', [`[cp1.test]:2222 ${KEY}`], {}, /is not in/],
    ['another key on that very port', [`cp1.test ${KEY}`, `[cp1.test]:2 ${OTHER}`], { port: 2 }, /changed.*:2$/],
    ['another key under accept-new', [`cp1.test ${OTHER}`], { hostKeyPolicy: 'accept-new' }, /changed/],
    ['a revoked key that is also listed', [`cp1.test ${KEY}`, `@revoked * ${KEY}`], {}, /revoked in .*:2$/],
    [
      'a revoked key under accept-new',
      [`@revoked cp1.test ${KEY}`],
      { port: 2, hostKeyPolicy: 'accept-new' },
      /revoked/,
    ],
    ["an authority's key presented as the host's", [`@cert-authority * ${KEY}`], {}, /is not in/],
    ['a line that is commented out', [`#,cp1.test ${KEY}`], {}, /is not in/],
  ];
  for (const [title, lines, settings, verdict] of CASES) {
    it(`judges ${title}`, () => expect(verify(knownHosts(...lines), settings)).to.match(verdict));
  }

  it('records a new key on a line of its own, and trusts it from then on', () => {
    const file = knownHosts();
    writeFileSync(file, `other ${OTHER}`);
    expect(verify(file, { hostKeyPolicy: 'accept-new', port: 2222 })).to.equal('trusted');
    expect(readFileSync(file, 'utf8')).to.equal(`other ${OTHER}\n[cp1.test]:2222 ${KEY}\n`);
    expect(verify(file, { port: 2222 })).to.equal('trusted');
  });

  it('makes the file and its folder, and names a file that it cannot read', () => {
    expect(verify(join(scratchFolder(), 'new/known_hosts'), { hostKeyPolicy: 'accept-new' })).to.equal('trusted');
    expect(verify(scratchFolder())).to.match(/cannot read .*: it is a folder/);
  });
});

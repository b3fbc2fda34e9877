import { expect } from 'chai';
import { lookupUrl } from '../../../lib/playbook/modules/ansible/packages/apt-key.ts';
import { formatSource } from '../../../lib/playbook/modules/ansible/packages/deb822-repository.ts';
import { parseEntries } from '../../../lib/playbook/modules/ansible/packages/getent.ts';
import { keysIn } from '../../../lib/playbook/modules/ansible/packages/openpgp.ts';
import { parsePackages } from '../../../lib/playbook/modules/ansible/packages/package-facts.ts';
import { parseServices } from '../../../lib/playbook/modules/ansible/packages/service-facts.ts';
import { chosenParts } from '../../../lib/playbook/modules/ansible/packages/setup.ts';
import {
  suggestedName,
  withoutSource,
  withSource,
} from '../../../lib/playbook/modules/ansible/packages/source-list.ts';
import { withSection } from '../../../lib/playbook/modules/ansible/packages/yum-repository.ts';
import { FINGERPRINTS, KEY } from './package-key.ts';

describe('the files of repositories', () => {
  const source = 'deb http://a.test/x stable main';

  it('name a list after its address, without options or a login', () => {
    expect(suggestedName('deb [arch=amd64] https://me:pw@a.test/linux/debian stable')).to.equal('a_test_linux_debian');
  });

  it('add, enable and remove a one-line source', () => {
    expect(withSource(undefined, source)).to.equal(`${source}\n`);
    expect(withSource(`#note\n#deb  http://a.test/x stable main #why`, source)).to.equal(`# note\n${source} # why\n`);
    expect(withSource(`#note\n${source}`, source)).to.equal(`#note\n${source}`);
    expect(withoutSource(`# ${source}\n${source}\n`, source)).to.equal(`# ${source}\n`);
    expect(withoutSource(`${source}\n`, source)).to.equal(undefined);
  });

  it('order the fields of a deb822 source by their keys, and indent a key', () => {
    expect(
      formatSource({ uris: ['a', 'b'], name: 'x', by_hash: false, signed_by: 'one\n\n two\n', trusted: undefined }),
    ).to.equal('By-Hash: no\nX-Repolib-Name: x\nSigned-By:\n    one\n    .\n    two\nURIs: a b\n');
  });

  it("rewrite yum's file only if the section differs", () => {
    const text = '# note\n[a]\nName=A\nbaseurl=1\n  2\n[b]\nname=B\n';
    const section = (name) =>
      new Map([
        ['baseurl', '1\n2'],
        ['name', name],
      ]);
    expect(withSection(text, 'a', section('A'))).to.equal(text);
    expect(withSection(text, 'a', section('Z'))).to.equal('[b]\nname = B\n\n[a]\nbaseurl = 1\n\t2\nname = Z\n\n');
    expect(withSection('[b]\nname=B\n', 'b', undefined)).to.equal(undefined);
  });
});

describe('OpenPGP keys', () => {
  it('have the fingerprints that gpg gave them, armored or not', () => {
    const [key] = keysIn(Buffer.from(KEY));
    expect(key.fingerprints).to.eql(FINGERPRINTS);
    expect(keysIn(Buffer.concat([key.packets, key.packets]))).to.eql([key, key]);
  });

  it('are not found in a web page or half a key', () => {
    expect(keysIn(Buffer.from('<html>'))).to.eql([]);
    expect(keysIn(keysIn(Buffer.from(KEY))[0].packets.subarray(0, -5))).to.eql([]);
  });

  it("are looked up at a key server's own port", () => {
    expect(lookupUrl('keys.test', 'AB')).to.equal('http://keys.test:11371/pks/lookup?op=get&options=mr&search=0xAB');
    expect(lookupUrl('hkps://keys.test', 'AB')).to.match(/^https:\/\/keys.test\/pks/);
  });
});

describe('the facts that steps add', () => {
  it('list installed packages, and foreign ones with their architecture', () => {
    const rows = [
      'apt dpkg 1 amd64 admin installed',
      'apt libc 2 i386 libs installed',
      'apt gone 1 all x config-files',
    ];
    expect(parsePackages(rows.join('\n').replaceAll(' ', '\t')).map(({ name }) => name)).to.eql(['dpkg', 'libc:i386']);
  });

  it('give each service a state and a status', () => {
    const output = `ssh.service loaded active running OpenSSH
bad.service loaded failed failed Bad
lost.service not-found inactive dead lost.service
-
bad.service enabled enabled
idle.service disabled enabled
ssh.service enabled enabled
sshd.service alias -
-
active
-
ssh
-
`;
    expect(Object.values(parseServices(output)).map((service) => Object.values(service).join(' '))).to.have.members([
      'ssh running sysv',
      'ssh.service running enabled systemd',
      'bad.service stopped failed systemd',
      'lost.service stopped not-found systemd',
      'idle.service inactive disabled systemd',
      'sshd.service active alias systemd',
    ]);
  });

  it('make a list of the entries that share a key', () => {
    expect(parseEntries('ssh  22/tcp\nntp 123/udp\nntp 123/tcp', undefined)).to.eql({
      ssh: ['22/tcp'],
      ntp: [['123/udp'], ['123/tcp']],
    });
  });

  it('follow gather_subset', () => {
    const expected = {
      all: 'hardware min network virtual',
      '!all': 'min',
      '!all,!min,mounts': 'hardware',
      network: 'min network',
    };
    for (const [subset, parts] of Object.entries(expected))
      expect([...chosenParts(subset.split(','))].sort().join(' ')).to.equal(parts);
  });
});

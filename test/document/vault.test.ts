// The fixtures were encrypted by ansible-vault 2.20, with the two passwords below.
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { readAnsibleYaml } from '../../lib/document/ansible-yaml.ts';
import { isVaulted, openVault, setVaultPasswordFiles } from '../../lib/document/vault.ts';
import { InputError } from '../../lib/errors.ts';
import { scratchFolder } from '../support/scratch.ts';

const fixture = (name) => fileURLToPath(new URL(`fixtures/vault/${name}`, import.meta.url));
const values = () => readAnsibleYaml(fixture('values.yml')).value as any;

describe('Ansible Vault', () => {
  const folder = scratchFolder({
    first: ' first-password\r\n',
    second: 'zweites Paßwort\n',
    empty: '\n',
    'ask.sh': '#!/bin/sh\necho ran >>"$0.log"\necho first-password\n',
    'keys-client.sh': '#!/bin/sh\n[ "$*" = "--vault-id prod" ] && echo "zweites Paßwort"\n',
    'marked-executable': 'first-password\n',
  });
  const at = (name) => join(folder, name);
  for (const name of ['ask.sh', 'keys-client.sh', 'marked-executable']) chmodSync(at(name), 0o755);
  afterEach(() => {
    setVaultPasswordFiles([]);
    delete process.env.ANSIBLE_VAULT_PASSWORD_FILE;
  });

  it('opens values of both formats, whatever the labels of the passwords', () => {
    setVaultPasswordFiles([`prod@${at('first')}`, at('second')]);
    expect([values().token.text(), values().labelled.text()]).to.eql(['sixteen-bytes-{{', 'grüße']);
  });

  it('opens a whole file with the password that the environment names', () => {
    process.env.ANSIBLE_VAULT_PASSWORD_FILE = at('first');
    const { value, isSecret } = readAnsibleYaml(fixture('whole.yml'));
    expect(value).to.include({ db_password: 's3cret-in-file', mode: 420 });
    expect([isSecret, readAnsibleYaml(fixture('values.yml')).isSecret]).to.eql([true, false]);
  });

  it('gives back any bytes, also after a checkout on Windows', () => {
    setVaultPasswordFiles([at('second')]);
    const bytes = Buffer.from(readFileSync(fixture('bytes.vault'), 'utf8').replaceAll('\n', '\r\n'));
    expect([isVaulted(bytes), isVaulted(Buffer.from('a: 1'))]).to.eql([true, false]);
    expect([...openVault(bytes, 'here')]).to.eql([...Array(256).keys()]);
  });

  it('runs a script once, and tells a client script the label', () => {
    setVaultPasswordFiles([at('ask.sh'), `prod@${at('keys-client.sh')}`]);
    expect([values().token.text(), values().token.text(), values().labelled.text()]).to.include('grüße');
    expect(readFileSync(at('ask.sh.log'), 'utf8')).to.equal('ran\n');
  });

  const FAILURES: [string[], RegExp][] = [
    [[], /values.yml:2:\d+: .* no password was given\n {2}Pass --vault-password-file/],
    [['second'], /values.yml:2:\d+: .* the password from \S+second does not open it/],
    [['empty'], /empty: gives no vault password: it is empty/],
    [['missing'], /missing: gives no vault password: no such file/],
    [['keys-client.sh'], /it was run and failed \(1\)/],
    [['marked-executable'], /it is executable, but is no program/],
  ];
  for (const [names, message] of FAILURES)
    it(`names the way out with the password files [${names.join()}]`, () => {
      setVaultPasswordFiles(names.map(at));
      expect(() => values().token.text())
        .to.throw(InputError, message)
        .with.property('message')
        .not.match(/Paßwort|first-password/);
    });

  it('refuses text that is cut short, altered, or of another format', () => {
    setVaultPasswordFiles([at('first')]);
    const text = readFileSync(fixture('whole.yml'), 'utf8').trim();
    expect(() => openVault(text.slice(0, -8), 'here')).to.throw(InputError, /^here: .*damaged/);
    expect(() => openVault(text.slice(0, -2) + (text.endsWith('30') ? '31' : '30'), 'here')).to.throw(/does not open/);
    expect(() => openVault(text.replace('1.1', '1.0'), 'here')).to.throw(/not that of Ansible Vault 1.1 or 1.2/);
  });
});

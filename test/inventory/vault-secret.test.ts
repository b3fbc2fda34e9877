import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { parseAnsibleYaml } from '../../lib/document/ansible-yaml.ts';
import { setVaultPasswordFiles } from '../../lib/document/vault.ts';
import { resolveSecrets } from '../../lib/inventory/secrets.ts';
import { load, problemsOf } from '../support/describe.ts';
import { scratchFolder } from '../support/scratch.ts';

const fixture = (name) => readFileSync(new URL(`../document/fixtures/vault/${name}`, import.meta.url), 'utf8');
const files = { 'whole.yml': fixture('whole.yml'), 'values.yml': fixture('values.yml') };
const { encrypted } = (parseAnsibleYaml(files['values.yml'], 'values.yml').value as any).token;
const inventoryWith = (vault) => ({ nodes: [{ name: 'a', address: '192.0.2.1', ssh: { password: { vault } } }] });
const valueOf = (vault) =>
  resolveSecrets([load(inventoryWith(vault), files).nodes[0].ssh.password]).then(
    (values) => [...values.values()][0],
    (error) => error.message,
  );

describe('secrets from Ansible Vault', () => {
  afterEach(() => setVaultPasswordFiles([]));

  it('are an encrypted value, or a variable of a file', async () => {
    setVaultPasswordFiles([join(scratchFolder({ password: 'first-password' }), 'password')]);
    expect(await valueOf(encrypted)).to.equal('sixteen-bytes-{{');
    expect(await valueOf({ file: 'values.yml', key: 'token' })).to.equal('sixteen-bytes-{{');
    expect(await valueOf({ file: 'whole.yml', key: 'db_password' })).to.equal('s3cret-in-file');
    expect(await valueOf({ file: 'whole.yml', key: 'users' })).to.equal('[{"name": "ann", "token": "t0ken-of-ann"}]');
    expect(await valueOf({ file: 'whole.yml', key: 'none' })).to.match(/ssh.password: .*has no variable none/);
  });

  it('need the password only when they are resolved', async () => {
    expect(await valueOf(encrypted)).to.match(/nodes\[0\].ssh.password: .*no password was given/);
  });

  it('are checked for damage when the inventory is read', () => {
    expect(problemsOf(inventoryWith(encrypted.slice(0, -9))).join()).to.match(/password.vault: .*damaged/);
    expect(problemsOf(inventoryWith('hunter2')).join())
      .to.include('$ANSIBLE_VAULT;')
      .and.not.include('hunter2');
  });
});

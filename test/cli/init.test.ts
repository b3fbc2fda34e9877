import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { packagePath } from '../../lib/package-files.ts';
import { scratchFolder } from '../support/scratch.ts';
import { offline } from './offline.ts';

describe('provision init', () => {
  it('writes a starter that is valid, also with its optional keys switched on', async () => {
    const cwd = scratchFolder({
      'certs/example-root.pem': readFileSync(packagePath('inventory/certs/example-root.pem')),
    });
    expect(await offline('init', { cwd })).to.include({ exitCode: 0 });
    expect(await offline('validate', { cwd })).to.include({ exitCode: 0, stderr: '' });
    const file = `${cwd}/inventory.yaml`;
    writeFileSync(file, readFileSync(file, 'utf8').replaceAll(/^( *)# (?=\w+:|  )/gm, '$1'));
    expect(await offline('validate', { cwd })).to.eql({
      exitCode: 0,
      stderr: '',
      stdout: 'inventory.yaml is valid: 4 nodes, 2 VIPs.\n',
    });
  });

  it('overwrites nothing', async () => {
    const cwd = scratchFolder({ 'inventory.yaml': 'mine' });
    expect(await offline('init', { cwd })).to.include({ exitCode: 2 });
    expect(readFileSync(`${cwd}/inventory.yaml`, 'utf8')).to.equal('mine');
  });

  it('prints the starter for "-"', async () => {
    expect((await offline('init -')).stdout).to.equal(readFileSync(packagePath('inventory/starter.yaml'), 'utf8'));
  });
});

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { scratchFolder } from '../support/scratch.ts';
import { offline } from './offline.ts';

const withNode = (name) => ({ nodes: [{ name, address: '192.0.2.1' }] });

describe('provision validate', () => {
  const cwd = scratchFolder({
    'inventory.yaml': withNode('default'),
    'env.yaml': withNode('env'),
    'flag.yaml': withNode('flag'),
    'bad.yaml': 'nodes:\n  - { name: a, adress: 192.0.2.1 }\nssh: { port: x }\n',
    'secret.yaml': {
      ...withNode('a'),
      ssh: { password: { command: ['touch', 'ran'] }, sudoPassword: { env: 'UNSET' } },
    },
  });

  it('takes the argument or -i, then $PROVISION_INVENTORY, then ./inventory.yaml', async () => {
    const nodeOf = async (args, env?) =>
      JSON.parse((await offline(`validate --json${args}`, { cwd, env })).stdout).nodes[0];
    const env = { PROVISION_INVENTORY: 'env.yaml' };
    expect(await nodeOf(' flag.yaml', env)).to.equal('flag');
    expect(await nodeOf(' -i flag.yaml', env)).to.equal('flag');
    expect(await nodeOf('', env)).to.equal('env');
    expect(await nodeOf('', { PROVISION_INVENTORY: '' })).to.equal('default');
  });

  it('says what it read', async () => {
    expect(await offline('validate', { cwd })).to.eql({
      exitCode: 0,
      stderr: '',
      stdout: 'inventory.yaml is valid: 1 node, 0 VIPs.\n',
    });
  });

  for (const command of ['validate', 'plan', 'apply', 'status', 'check', 'task proxy', 'render --out out']) {
    it(`${command} lists all errors and exits 2`, async () => {
      expect(await offline(`${command} -i bad.yaml`, { cwd })).to.eql({
        exitCode: 2,
        stdout: '',
        stderr: [
          'error: bad.yaml:2:16: nodes[0].adress: unknown key',
          '  Did you mean "address"?',
          'error: bad.yaml:3:14: ssh.port: expected a port from 1 to 65535, found "x"',
          '',
        ].join('\n'),
      });
    });
  }

  it('gives the errors as one JSON document', async () => {
    const { stdout, exitCode } = await offline('validate bad.yaml --json', { cwd });
    const { errors, ...rest } = JSON.parse(stdout);
    expect({ exitCode, ...rest }).to.eql({ exitCode: 2, version: 1, ok: false });
    expect(errors).to.have.length(2);
    expect(errors[0]).to.eql({
      place: 'bad.yaml:2:16: nodes[0].adress',
      message: 'unknown key',
      remedy: 'Did you mean "address"?',
    });
  });

  for (const [args, cause] of Object.entries({
    'none.yaml': 'no such file',
    '.': 'it is a folder',
    'env.yaml -i flag.yaml': 'two inventories',
  })) {
    it(`says "${cause}"`, async () => {
      const { stderr, exitCode } = await offline(`validate ${args}`, { cwd });
      expect(stderr).to.include(cause);
      expect(exitCode).to.equal(2);
    });
  }

  it('resolves no secret', async () => {
    expect(await offline('validate secret.yaml', { cwd })).to.include({ exitCode: 0 });
    expect(existsSync(join(cwd, 'ran'))).to.equal(false);
  });
});

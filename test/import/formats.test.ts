import { readdirSync } from 'node:fs';
import { expect } from 'chai';
import { offline } from '../cli/offline.ts';
import { problemsOf, render } from '../support/describe.ts';
import { scratchFolder } from '../support/scratch.ts';
import { fixture, imported } from './support.ts';

const SAVED = {
  'a byte order mark and CRLF': (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
  'UTF-16': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  'stray spaces': (text) => `\n${text.replaceAll(/(?<=[\]}:])\n/g, '  \n')}\n\n`,
};

for (const name of readdirSync(new URL('fixtures', import.meta.url))) {
  describe(`importing ${name}`, () => {
    const text = fixture(name);
    let result;
    before(async () => (result = await imported(text)));

    it('gives a commented inventory that validates and renders, and says how to stop the old tool', () => {
      expect(result.exitCode).to.equal(0);
      expect(result.stdout).to.match(/^# Imported from source/);
      expect(result.stderr).to.include('stop the old tool').and.include('the result is valid');
      expect(Object.keys(render(result.stdout))).to.eql(result.inventory.nodes.map((node) => node.name));
    });

    it('is what other commands suggest for it', () => {
      expect(problemsOf(text).join()).to.match(
        /^inventory.yaml: this is an? .* provision import \S+ > inventory.yaml$/,
      );
    });

    for (const [how, save] of Object.entries(SAVED)) {
      it(`gives the same with ${how}`, async () => expect((await imported(save(text))).stdout).to.equal(result.stdout));
    }
  });
}

describe('provision import', () => {
  it('is suggested with a name that overwrites no inventory', async () => {
    const cwd = scratchFolder({ 'inventory.yaml': fixture('ansible.yaml') });
    const { stderr, exitCode } = await offline('plan', { cwd });
    expect(stderr).to.include('provision import inventory.yaml > imported.yaml');
    expect(exitCode).to.equal(2);
  });

  it('is not suggested for an inventory with mistakes', () => {
    for (const text of ['nodes: {hosts: 1}', 'nodes:\n\t- a', 'hello', '[a, b]', 'nodes: []\nproxy: {hosts: a}'])
      expect(problemsOf(text).join(), text).not.to.include('import');
  });

  const refusals = {
    '': 'the file is empty',
    'a: b': 'the format is not recognised',
    'nodes: [{ name: a, address: 192.0.2.1 }]': 'an inventory of provision already',
    'nodes:\n\t- internal_address: 192.0.2.1': 'source:2:1: YAML does not allow tabs',
    'cluster_name: “a”\nnodes: [{ internal_address: 192.0.2.1 }]': 'source:1:15: cluster_name: typographic quotes',
  };
  for (const [source, message] of Object.entries(refusals)) {
    it(`refuses ${JSON.stringify(source)}`, async () => {
      const { stderr, exitCode } = await imported(source);
      expect(stderr).to.include(message);
      expect(exitCode).to.equal(2);
    });
  }

  it('forgives letter case, one value for a list, quoted numbers and empty sections', async () => {
    const { inventory } = await imported(
      'vrrp_ips:\nservices:\nnodes:\n  internal_address: " 192.0.2.1"\n  roles: Worker\n  connection_port: "23"',
    );
    expect(inventory).to.deep.include({
      nodes: [{ name: 'worker-1', address: '192.0.2.1', roles: ['worker'] }],
      ssh: { user: 'root', port: 23 },
    });
  });

  it('names a file that is missing', async () => {
    expect((await offline('import none.yaml')).stderr).to.equal('error: none.yaml: cannot be read: no such file\n');
  });
});

import { readdirSync, readFileSync } from 'node:fs';
import { isIPv4, isIPv6 } from 'node:net';
import { Ajv } from 'ajv';
import { expect } from 'chai';
import { parse } from 'yaml';
import { packagePath } from '../../lib/package-files.ts';
import { offline } from '../cli/offline.ts';

const examples = readdirSync(packagePath('inventory'))
  .filter((name) => name.endsWith('.yaml'))
  .map((name) => packagePath(`inventory/${name}`));

describe('the example inventories', () => {
  for (const file of examples) {
    it(`${file.split('/').at(-1)} is valid, without a warning`, async () => {
      expect(await offline(['validate', file])).to.include({ exitCode: 0, stderr: '' });
    });
  }
});

describe('provision schema', () => {
  let schema;
  let accepts;
  before(async () => {
    schema = JSON.parse((await offline('schema')).stdout);
    // Strict mode checks it against the meta-schema, and refuses unknown keywords and formats.
    accepts = new Ajv({ strict: true, formats: { ipv4: isIPv4, ipv6: isIPv6 } }).compile(schema);
  });
  const node = { name: 'a', address: '192.0.2.1' };

  it('accepts the examples and the short forms', () => {
    const short = { 'x-a': 1, ssh: null, nodes: [{ ...node, roles: 'worker', labels: { rack: 1 } }], proxy: false };
    for (const data of [short, ...examples.map((file) => parse(readFileSync(file, 'utf8')))])
      expect(accepts(data), JSON.stringify(accepts.errors)).to.equal(true);
  });

  it('refuses mistakes', () => {
    const mistakes = [
      { nodes: [] },
      { proxi: false },
      { proxy: null },
      { nodes: [{ ...node, roles: ['wroker'] }] },
      { vrrpIps: ['a'] },
      { ssh: { port: 0 } },
    ];
    for (const mistake of mistakes)
      expect(accepts({ nodes: [node], ...mistake }), JSON.stringify(mistake)).to.equal(false);
  });

  it('describes every section and every key of a node', () => {
    const keys = [...Object.entries(schema.properties), ...Object.entries(schema.properties.nodes.items.properties)];
    expect(keys.filter(([, { description }]) => !description).map(([key]) => key)).to.eql([]);
  });
});

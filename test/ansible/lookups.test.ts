// What the templar cannot judge: plans, values that are not known yet, and lazy mappings.

import { createCipheriv, createHmac, pbkdf2Sync } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { setVaultPasswordFiles } from '../../lib/document/vault.ts';
import { lookUp } from '../../lib/playbook/lookups/index.ts';
import { TemplateError } from '../../lib/playbook/template/error.ts';
import { evaluate, renderText } from '../../lib/playbook/template/jinja.ts';
import { unknownNames } from '../../lib/playbook/template/unknown-names.ts';
import { LazyRecord } from '../../lib/playbook/template/values/lazy.ts';
import { scratchFolder } from '../support/scratch.ts';
import { NotKnown, setting } from './render.ts';

function valueOf(expression, variables = {}, changes = {}) {
  const { variable, options } = setting(variables, changes);
  return evaluate(expression, variable, options);
}

const lazy = (object) =>
  new LazyRecord(
    () => Object.keys(object),
    (key) => (Object.hasOwn(object, key) ? object[key] : undefined),
  );

describe('lookups', () => {
  it('run a command in an apply, and none in a plan', () => {
    const folders = [scratchFolder()];
    for (const name of ['pipe', 'lines', 'random_choice'])
      expect(() => valueOf(`q("${name}", "touch ran", "true", errors="ignore")`, {}, { folders })).to.throw(NotKnown);
    expect(existsSync(join(folders[0], 'ran'))).to.equal(false);
    const applying = { folders, isApplying: true };
    expect(valueOf('[lookup("pipe", "touch ran; ls"), q("lines", "seq 2")]', {}, applying)).to.eql(['ran', ['1', '2']]);
    expect(valueOf('lookup("random_choice", 1, 2)', {}, applying)).to.be.oneOf([1, 2]);
    expect(() => valueOf('lookup("pipe", "echo why >&2; exit 3")', {}, applying)).to.throw('failed (3: why)');
  });

  it('let first_found pass over what is undefined, and search the subfolder of the step', () => {
    const folders = [scratchFolder({ 'vars/a.yml': '', 'a.yml': '' })];
    const { context } = setting({}, { folders, subfolder: 'vars' });
    const terms = [undefined, { files: [undefined, 'a.yml'], paths: undefined }];
    expect(lookUp('first_found', terms, {}, context)).to.eql([join(folders[0], 'vars/a.yml')]);
  });

  it('make a password only in an apply, keep it with its salt, and call it a secret', () => {
    const [folders, secrets] = [[scratchFolder()], []];
    const [file, use] = [join(folders[0], 'keys/db'), 'lookup("password", "keys/db length=12 chars=digits")'];
    expect(() => valueOf(use, {}, { folders })).to.throw(NotKnown);
    expect(existsSync(file)).to.equal(false);
    const word = valueOf(use, {}, { folders, isApplying: true, markSecret: (text) => secrets.push(text) });
    expect(word)
      .to.match(/^\d{12}$/)
      .and.to.equal(valueOf(use, {}, { folders }))
      .and.to.be.oneOf(secrets);
    expect(statSync(file).mode & 0o777).to.equal(0o600);
    const hashed = 'lookup("password", "keys/db", encrypt="sha256_crypt")';
    const hash = valueOf(hashed, {}, { folders, isApplying: true }) as string;
    expect(readFileSync(file, 'utf8')).to.equal(`${word as string} salt=${hash.split('$')[3]}\n`);
    expect(valueOf(hashed, {}, { folders })).to.equal(hash);
  }).timeout(30_000);

  it('open a file of Ansible Vault, and call its text a secret', () => {
    const keys = pbkdf2Sync('key', 'salt', 10_000, 80, 'sha256');
    const encrypted = createCipheriv('aes-256-ctr', keys.subarray(0, 32), keys.subarray(64)).update(
      'fifteen letters\x01',
    );
    const parts = [
      Buffer.from('salt'),
      createHmac('sha256', keys.subarray(32, 64)).update(encrypted).digest(),
      encrypted,
    ];
    const body = Buffer.from(parts.map((part) => part.toString('hex')).join('\n')).toString('hex');
    const [folders, secrets] = [[scratchFolder({ key: 'key', v: `$ANSIBLE_VAULT;1.1;AES256\n${body}\n` })], []];
    setVaultPasswordFiles([join(folders[0], 'key')]);
    try {
      const changes = { folders, markSecret: (text) => secrets.push(text) };
      expect(valueOf('q("unvault", "v") + q("file", "v")', {}, changes))
        .to.eql(['fifteen letters', 'fifteen letters'])
        .and.to.eql(secrets);
    } finally {
      setVaultPasswordFiles([]);
    }
  });

  it('flatten lists, and join host patterns', () => {
    expect(valueOf('q("community.general.flattened", [1, [[2], none]], 3)')).to.eql([1, 2, 3]);
    expect(valueOf('q("inventory_hostnames", "all", "!db")')).to.eql(['all,!db']);
  });

  it('never render a term that comes from a variable', () => {
    expect(valueOf('q("list", out)', { out: '{{ 1 + 1 }}' })).to.eql(['{{ 1 + 1 }}']);
  });

  it('stop a template that looks itself up, and refuse an option that they lack', () => {
    const folders = [scratchFolder({ 'a.j2': '{{ lookup("template", "a.j2") }}' })];
    expect(() => valueOf('lookup("template", "a.j2")', {}, { folders })).to.throw('levels deep');
    expect(() => valueOf('lookup("file", "a", strip=1, errors="ignore")')).to.throw('"strip" is not supported');
  });
});

describe('a draw without a seed', () => {
  it('is the same each time for a node, and differs between nodes and within a template', () => {
    const draws = (name) => valueOf('[60000 | random, 60000 | random]', { inventory_hostname: name }) as number[];
    expect(draws('w-1')).to.eql(draws('w-1')).and.not.to.eql(draws('w-2'));
    expect(draws('w-1')[0]).not.to.equal(draws('w-1')[1]);
    const hash = (name) => valueOf('"a" | password_hash(rounds=1000)', { inventory_hostname: name });
    expect(hash('w-1')).to.equal(hash('w-1')).and.not.to.equal(hash('w-2'));
  });

  it('is refused when it could be meant as a secret', () => {
    for (const use of ['999999999999 | random', '(["abcdef"] * 20) | map("random")', 'range(30) | shuffle'])
      expect(() => valueOf(use)).to.throw('as a secret');
  });
});

describe('a template without lookups', () => {
  it('reaches neither the files nor the environment of this machine', () => {
    for (const use of ['"/" is exists', '"$PATH" | expandvars', '["/*"] | map("fileglob")', 'lookup("env", "PATH")'])
      expect(() => evaluate(use, () => undefined)).to.throw(/cannot look at files|unknown function/);
  });
});

describe('a value that is not known yet', () => {
  const result = {
    rc: 0,
    get out() {
      throw new NotKnown();
    },
  };
  const variables = Object.defineProperty({ r: lazy(result) }, 'out', Object.getOwnPropertyDescriptor(result, 'out'));
  const uses = [
    'out | default(1)',
    'out is defined',
    'r.out | default(1)',
    'r.get("out", 1)',
    '[r] | map(attribute="out", default=1)',
    '[r] | selectattr("out", "defined")',
    '"out" | extract(r)',
    'r | to_json',
    'r | to_yaml',
    'r | dict2items',
    'r | combine({})',
    'lookup("vars", "out", default=1, errors="ignore")',
    'q("dict", r, errors="ignore")',
    'q("list", "{{ out }}", errors="ignore")',
  ];
  for (const use of uses) it(`ends ${use}`, () => expect(() => valueOf(use, variables)).to.throw(NotKnown));

  it('ends nothing that does not get to it', () => {
    const expression =
      '[1 if true else out, r.rc, r is mapping, "rc" in r, r | length, r | list, r is failed, (r | default(1)).rc]';
    expect(valueOf(expression, variables)).to.eql([1, 0, true, true, 2, ['rc', 'out'], false, 0]);
    const { variable, options } = setting(variables);
    expect(renderText('{% if false %}{{ out }}{% endif %}.', variable, options)).to.equal('.');
  });
});

describe('a lazy mapping', () => {
  const needsUndefined = {
    ip: 2,
    get bad() {
      throw new Error('in a variable', { cause: new TemplateError('undefined', { missing: 'nowhere' }) });
    },
  };
  const hosts = lazy({ a: lazy({ ip: 1 }), b: lazy(needsUndefined) });
  const cases = {
    '["a", "b"] | map("extract", hosts, "ip")': [1, 2],
    'hosts.values() | map(attribute="ip")': [1, 2],
    'hosts | dict2items | map(attribute="value.ip")': [1, 2],
    'hosts.a | combine({"x": 1}) | to_json': '{"ip": 1, "x": 1}',
    '({"x": 1} | combine(hosts.b)).ip': 2,
    '[hosts.a == {"ip": 1}, hosts.b.bad is defined, hosts.b.bad | default(3), "c" in hosts]': [true, false, 3, false],
    'q("dict", hosts) | map(attribute="value.ip")': [1, 2],
  };
  for (const [expression, value] of Object.entries(cases))
    it(`serves ${expression}`, () => expect(valueOf(expression, { hosts })).to.eql(value));
});

describe('unknownNames', () => {
  it('lists the filters, tests and lookups that do not exist, with their lines', () => {
    const source =
      '{{ a | uper | ansible.builtin.lower }}\n{% if a is my.own.test %}\n{{ q("dig", a) | map("x1") | rejectattr("a", "x2") }}{% endif %}';
    expect(unknownNames(source).map(({ line, message }) => `${line} ${message}`)).to.eql([
      '1 unknown filter uper',
      '2 unknown test my.own.test',
      '3 unknown lookup dig',
      '3 unknown filter x1',
      '3 unknown test x2',
    ]);
  });
});

describe('the limits', () => {
  it('hold for a term that doubles itself, and for the templates that lookups render [long]', () => {
    // They differ, since a costly template is not run twice.
    const templates = ['a', 'b', 'c'].map((name) => [`${name}.j2`, `${name} {{ range(4000000) | length }}`]);
    const folders = [scratchFolder(Object.fromEntries(templates))];
    const { variable, options } = setting({}, { folders });
    const doubling = '{% set n = namespace(a=[1]) %}{% for i in range(60) %}{% set n.a = [n.a, n.a] %}{% endfor %}';
    for (const source of [`${doubling}{{ q("list", n.a) }}`, '{{ q("template", "a.j2", "b.j2", "c.j2") }}'])
      expect(() => renderText(source, variable, options)).to.throw('too many steps');
  }).timeout(30_000);
});

// What the templar cannot judge: plans, values that are not known yet, and lazy mappings.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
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

import { execFileSync } from 'node:child_process';
import { expect } from 'chai';
import fc from 'fast-check';
import * as formats from '../../../tasks/proxy/formats.ts';
import { readEntry } from '../../../tasks/proxy/no-proxy.ts';
import { parseProxyUrl, withLogin } from '../../../tasks/proxy/proxy-url.ts';
import { PROXY } from './inventory.ts';

const awkward = fc.constantFrom(
  ...'!"#$%&\'()*+,/:;<=>?@[\\]^`{|}~ \t\n'.split(''),
  '%41',
  '%%',
  '%h',
  '$(id)',
  '//',
  'é',
  '🔑',
);
const text = fc.string({
  unit: fc.oneof(awkward, fc.string({ unit: 'binary', minLength: 1, maxLength: 1 })),
  minLength: 1,
});
const logins = fc.record({ username: text.map((name) => name.replaceAll(':', '_')), password: text });
const entries = fc
  .oneof(
    fc.domain(),
    fc.ipV4(),
    fc.ipV6(),
    fc.domain().map((name) => `*.${name}`),
    fc.ipV4().map((ip) => `${ip}/20`),
    fc.constantFrom('*', '[::1]:80'),
  )
  .map((typed) => readEntry(typed).entry)
  .filter(Boolean);
const lists = fc.array(entries, { minLength: 1 });

const matches = (content, pattern, decode = (value) => value) =>
  Object.fromEntries([...content.matchAll(pattern)].map(([, name, value]) => [name, decode(value)]));
const sourced = (content) =>
  matches(execFileSync('/bin/sh', ['-euc', `${content}\nenv`], { env: {}, encoding: 'utf8' }), /^(\w+_proxy)=(.*)$/gim);
const expandSpecifiers = (value) => value.replaceAll(/%(.?)/g, (_, next) => (next === '%' ? '%' : '<specifier>'));
const loginIn = (url) => {
  const { username, password, host } = new URL(url);
  expect(host).to.equal('proxy.test:3128');
  return { username: decodeURIComponent(username), password: decodeURIComponent(password) };
};

// Each reader stumbles where the real program would. The lab tests run the programs themselves.
const READERS = {
  'the environment file, for sh': (values) => sourced(`set -a\n${formats.environmentFile(values)}`),
  'the environment file, for systemd and sudo': (values) =>
    matches(formats.environmentFile(values), /^(\w+)="([^"\\\n]*)"$/gm),
  'the shell profile': (values) =>
    sourced(formats.shellProfile(values).replaceAll(formats.ENVIRONMENT_FILE, '/nonexistent')),
  '/etc/environment': (values) => matches(formats.pamEnvironment(values), /^(\w+)="([^"#\n]*)"$/gm),
  "systemd's defaults": (values) =>
    matches(formats.managerDropIn(values, 252), /^DefaultEnvironment="(\w+)=([^"\\\n]*)"$/gm, expandSpecifiers),
  "an old systemd's defaults": (values) =>
    matches(formats.managerDropIn(values, 239), /^DefaultEnvironment="(\w+)=([^"\\\n]*)"$/gm),
};

function forAnyValues(check) {
  fc.assert(
    fc.property(logins, lists, (login, noProxy) => {
      const url = withLogin(PROXY, login);
      check({ http: url, https: url, noProxy }, login);
    }),
    { numRuns: 60 },
  );
}

describe('any login and list survive', () => {
  for (const [format, read] of Object.entries(READERS)) {
    it(`${format}, in both letter cases`, () =>
      forAnyValues((values, login) => {
        const found = read(values);
        for (const name of ['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy'])
          expect(loginIn(found[name])).to.eql(login);
        for (const name of ['NO_PROXY', 'no_proxy']) expect(found[name].split(',')).to.eql(values.noProxy);
      }));
  }

  it("apt's settings", () =>
    forAnyValues((values, login) => {
      const found = matches(formats.aptConfiguration(values, []), /^Acquire::(\w+)::Proxy "([^"\s;]*)";$/gm);
      expect([loginIn(found.http), loginIn(found.https)]).to.eql([login, login]);
    }));

  it("dnf's settings", () =>
    forAnyValues((values, login) => {
      expect(loginIn(matches(formats.dnfSetting(values), /^(proxy)=([^\s$#;]*)$/gm).proxy)).to.eql(login);
    }));

  it("zypper's two files", () =>
    forAnyValues((values, login) => {
      const { 'proxy-user': pair } = matches(formats.curlrcLogin(login), /^([\w-]+) = "([^"\\\s]*)"$/gm);
      // libzypp decodes the pair, and libcurl each part again.
      const decode = (text) => text.replaceAll(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number(`0x${hex}`)));
      const sent = Buffer.from(decode(decode(pair)), 'latin1').toString();
      expect(sent).to.equal(`${login.username}:${login.password}`);
      expect(sourced(`set -a\n${formats.sysconfigProxy(values)}`).NO_PROXY.split(',')).to.eql(values.noProxy);
    }));

  it('being read again from a URL, without a second encoding', () =>
    forAnyValues(({ http }, login) => expect(parseProxyUrl(http)).to.eql({ origin: PROXY, login })));
});

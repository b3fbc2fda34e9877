import { join } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import { askSsh, ConfigReader } from '../../lib/remote/config/reader.ts';
import { resolveLogin } from '../../lib/remote/login.ts';
import { findRoute, parseHop } from '../../lib/remote/route.ts';
import { scratchFolder } from '../support/scratch.ts';
import { homeWith, withHome } from './support.ts';

function routeOf(config, target, home = homeWith({ config })) {
  return withHome(home, () => {
    const reader = new ConfigReader();
    return findRoute(target, (hop) => reader.read(hop));
  });
}

async function processesFor(files) {
  let count = 0;
  const reader = withHome(scratchFolder(files), () => new ConfigReader(async () => new Map([['run', [++count]]])));
  await Promise.all(['a1', 'a2', 'b1', 'b2'].map((host) => reader.read({ host })));
  return count;
}

const failureOf = (promise) =>
  promise.then(
    () => 'no failure',
    (error) => `${error.message} ${error.output}`,
  );

describe('~/.ssh/config', () => {
  it('fills what the inventory leaves out', async () => {
    const config = `Host n*
      HostName %h.Example.test
      Port 2222
      User deploy
      IdentityFile "~/.ssh/my key-%r"
      IdentitiesOnly yes
      UserKnownHostsFile "/a b/hosts" /c
      StrictHostKeyChecking no
      ProxyCommand nc %h %p`;
    const home = homeWith({ config });
    const { login } = await routeOf(config, { host: 'n1', user: 'ops' }, home);
    expect(login).to.deep.include({
      host: 'n1.example.test',
      port: 2222,
      user: 'ops',
      identityFiles: [join(home, '.ssh/my key-ops')],
      identitiesOnly: true,
      knownName: '[n1.example.test]:2222',
      hostKeyPolicy: 'accept-new',
      proxyCommand: 'nc n1.example.test 2222',
    });
    expect(login.knownHostsFiles.slice(0, 2)).to.eql(['/a b/hosts', '/c']);
  });

  it('keeps a user name from becoming shell code in a ProxyCommand', () => {
    const login = resolveLogin({ host: 'n1', user: '$(id)' }, new Map([['proxycommand', ['relay %r 100%%']]]));
    expect(login.proxyCommand).to.equal(`relay '$(id)' 100%`);
  });

  it('gives every host what `ssh -G` gives for it, however the answers are shared', async () => {
    const HOSTS = ['a1', 'a2', 'b1', 'A2'];
    const line = fc.constantFrom(
      'Host a*',
      'host=b1 a2',
      'Host * !a1',
      'Host "a2"',
      'Host A2 # b1',
      'Host fixed',
      'Match host a1',
      'Match final',
      'HostName fixed',
      'HostName %h.test',
      'Port=2',
      'USER u',
      'IdentityFile /%h',
      'UserKnownHostsFile /%h',
      'ProxyJump j-%h',
      'HashKnownHosts yes',
      'Compression yes',
      'Include conf.d/*',
    );
    const included = fc.array(
      line.filter((text) => !text.startsWith('Include')),
      { maxLength: 3 },
    );
    // Lists of defaults differ between versions of ssh.
    const essence = (host, config) => {
      const { identityFiles, knownHostsFiles, opensshOptions: _, ...login } = resolveLogin({ host }, config);
      return {
        ...login,
        host: login.host.toLowerCase(),
        keys: login.namesKeys && identityFiles,
        hosts: knownHostsFiles[0],
      };
    };
    await fc.assert(
      fc.asyncProperty(fc.array(line, { minLength: 2, maxLength: 6 }), included, (lines, more) => {
        const home = scratchFolder({ '.ssh/config': lines.join('\n'), '.ssh/conf.d/more': more.join('\r\n') });
        return withHome(home, async () => {
          const reader = new ConfigReader();
          for (const host of HOSTS) {
            const [shared, own] = await Promise.all([reader.read({ host }), askSsh({ host })]);
            expect(essence(host, shared), host).to.eql(essence(host, own));
          }
        });
      }),
      { numRuns: 10 },
    );
  });

  const PROCESSES = [
    ['no file', undefined, 0],
    ['other hosts only', 'Host github.com\n User git', 0],
    ['settings that play no part', 'Match final all\n ForwardAgent yes\nHost *\n HashKnownHosts yes', 0],
    ['one block for all', 'Host *\n IdentityFile ~/.ssh/%h', 1],
    ['two groups of hosts', 'Host a*\n User a\nHost b*\n User b', 2],
    ['a name made of the host', 'Host a*\n HostName %h.test', 2],
    ['a Match block', 'Match exec true\n User a', 4],
  ];
  for (const [title, config, count] of PROCESSES) {
    it(`runs ssh ${count} times for four hosts and ${title}`, async () => {
      expect(await processesFor(config ? { '.ssh/config': config } : {})).to.equal(count);
    });
  }

  it("passes on ssh's complaint about a broken file", async () => {
    expect(await failureOf(routeOf('Port many', { host: 'n1' }))).to.match(/could not read .*line 1: Bad port/);
    expect(await failureOf(routeOf('\uFEFFHost n1\n Port 2', { host: 'n1' }))).to.match(/could not read .*line 1/);
  });
});

describe('routes', () => {
  const namesOf = ({ hops }) => hops.map(({ user, host, port }) => `${user}@${host}:${port}`);

  it("follow a jump host's own ProxyJump", async () => {
    const config = 'Host n1\n ProxyJump b,c:3\nHost b\n ProxyJump x@a\nHost b c\n User y';
    expect(namesOf(await routeOf(config, { host: 'n1' }))).to.eql(['x@a:22', 'y@b:22', 'y@c:3']);
  });

  it("use the inventory's user for the inventory's jump host", async () => {
    const route = await routeOf('', { host: 'n1', user: 'ops', jump: '[2001:db8::1]:2, me@b' });
    expect(namesOf(route)).to.eql(['ops@2001:db8::1:2', 'me@b:22']);
  });

  it('refuse a loop', async () => {
    const config = 'Host a\n ProxyJump b\nHost b\n ProxyJump a';
    expect(await failureOf(routeOf(config, { host: 'a' }))).to.include('form a loop');
  });

  for (const text of ['', '-oProxyCommand=x', 'a:0', 'a:70000', 'a b', '2001:db8::1']) {
    it(`refuse "${text}" as a jump host`, () => expect(() => parseHop(text)).to.throw('is not a jump host'));
  }
});

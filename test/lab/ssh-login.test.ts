import { readFileSync, rmSync } from 'node:fs';
import { expect } from 'chai';
import { execa } from 'execa';
import { homeWith, knownHosts, newKey, publicKeyOf, withAgent } from '../remote/support.ts';
import {
  atTerminal,
  authorize,
  describeBoth,
  expectEntered,
  expectFailure,
  hostKeyOf,
  lab,
  NODE,
  startSshd,
  upload,
} from './ssh-support.ts';

const BOTH = ['lb-1', 'lb-2'];

describe('SSH logins', () => {
  before(() => lab.reset(BOTH));

  describeBoth('the four common failures', ({ plan }) => {
    it('reports an unreachable node', async () => {
      expectFailure(await plan({ port: 1 }), /lb-1: cannot connect to 192.0.2.11 port 1: connection refused/);
    });

    it('reports a node that is off [long]', async () => {
      expectFailure(await plan({}, { names: ['lb-3'] }), /lb-3: cannot connect to \S+ port 22: no route to the host/);
    });

    it('reports a refused key', async () => {
      expectFailure(await plan({ identityFile: newKey() }), /login as ops was refused/, /authorized_keys/);
    });

    it('refuses a changed host key, even under accept-new and StrictHostKeyChecking no', async () => {
      const line = `${NODE} ${publicKeyOf(newKey())}`;
      const file = knownHosts(line);
      const HOME = homeWith({ config: 'StrictHostKeyChecking no' });
      const result = await plan({ knownHosts: file, hostKeyPolicy: 'accept-new' }, { HOME });
      expectFailure(result, /host key has changed: SHA256:\S+ is not the key in \S+known_hosts:1/, /ssh-keygen -f/);
      expect(readFileSync(file, 'utf8')).to.equal(`${line}\n`);
    });

    it('reports a missing sudo right', async () => {
      expectFailure(await plan({ user: 'nosudo' }), /nosudo may not use sudo/, /sudoers\.d/);
    });
  });

  describeBoth('credentials', ({ plan, inventoryOf }) => {
    const NO_KEY = { identityFile: undefined };

    it('logs in as root', async () => expectEntered(await plan({ user: 'root' })));

    it('logs in with the agent', () =>
      withAgent([newKey(), lab.identityFile], async (SSH_AUTH_SOCK) =>
        expectEntered(await plan(NO_KEY, { SSH_AUTH_SOCK })),
      ));

    it('takes host, port, user and key from ~/.ssh/config, after the inventory', async () => {
      const { port, count } = await startSshd();
      const config = `Host edge-*\n HostName ${NODE}\n Port ${port}\n User nosudo\n IdentityFile ~/.ssh/%r.key`;
      const HOME = homeWith({ config, 'ops.key': lab.identityFile });
      expectEntered(await plan({ ...NO_KEY, host: 'edge-1' }, { HOME }));
      expect(await count(/^Accepted publickey for ops/)).to.equal(1);
    });

    it('asks once for the passphrase of a key that two nodes need', async () => {
      const identityFile = await authorize(newKey({ passphrase: 'open sesame' }), BOTH);
      const dialogue = [[/Passphrase for/, 'open sesame']];
      const result = await atTerminal('plan', inventoryOf({ identityFile }, BOTH), dialogue, 'xterm');
      expectEntered(result);
      expect(result.all).not.to.match(/sesame|failed/);
    });

    it('logs in with a password', async () => {
      const ssh = { ...NO_KEY, user: 'asksudo', password: { env: 'SECRET' }, sudoPassword: { env: 'SECRET' } };
      expectEntered(await plan(ssh, { SECRET: lab.sudoPassword }));
    });

    describe('[long]', () => {
      const PASSWORD = { user: 'asksudo', password: lab.sudoPassword, sudoPassword: lab.sudoPassword };
      const strangers = () => Array.from({ length: 8 }, () => newKey());

      it('finds a default identity', async () => {
        expectEntered(await plan(NO_KEY, { HOME: homeWith({ id_ed25519: lab.identityFile }) }));
      });

      for (const kind of [{ type: 'rsa' }, { type: 'rsa', format: 'PKCS8' }, { type: 'ecdsa', format: 'PEM' }]) {
        it(`takes a key of the kind ${Object.values(kind).join(' ')}`, async () => {
          expectEntered(await plan({ identityFile: await authorize(newKey(kind)) }));
        });
      }

      it('offers the named key before an agent full of others', () =>
        withAgent(strangers(), async (SSH_AUTH_SOCK) => expectEntered(await plan({}, { SSH_AUTH_SOCK }))));

      it("picks the agent's key by its public half", async () => {
        const key = await authorize(newKey());
        await withAgent([...strangers(), key], async (SSH_AUTH_SOCK) => {
          rmSync(key);
          expectEntered(await plan({ identityFile: `${key}.pub` }, { SSH_AUTH_SOCK }));
        });
      });

      it('names MaxAuthTries when the agent has too many keys, and still gets to a password', () =>
        withAgent(strangers(), async (SSH_AUTH_SOCK) => {
          expectFailure(await plan(NO_KEY, { SSH_AUTH_SOCK }), /MaxAuthTries.*ssh\.identityFile/);
          expectEntered(await plan({ ...NO_KEY, ...PASSWORD }, { SSH_AUTH_SOCK }));
        }));

      it('goes on without an agent that is gone', async () => {
        expectEntered(await plan({ ...NO_KEY, ...PASSWORD }, { SSH_AUTH_SOCK: '/nonexistent' }));
      });

      it('names a locked key when there is no terminal', async () => {
        const identityFile = await authorize(newKey({ passphrase: 'open sesame' }));
        expectFailure(await plan({ identityFile }), /needs its passphrase: load it with ssh-add/);
      });

      it('names a key file that is missing', async () => {
        expectFailure(await plan({ identityFile: '/nonexistent' }), /\/nonexistent cannot be used: no such file/);
      });

      it('answers keyboard-interactive after a key, where the server wants both', async () => {
        const { port } = await startSshd([
          'KbdInteractiveAuthentication yes',
          'AuthenticationMethods publickey,keyboard-interactive',
        ]);
        expectEntered(await plan({ ...PASSWORD, port }));
        expectFailure(await plan({ port }), /wants keyboard-interactive: set ssh\.password/);
      });

      it('tries a wrong password once', async () => {
        const { port, count } = await startSshd(['KbdInteractiveAuthentication yes']);
        const result = await plan({ ...NO_KEY, port, user: 'asksudo', password: 'wrong' });
        expectFailure(result, /offered the password/, /Check ssh\.password/);
        expect(await count(/^Failed password|PAM: Authentication failure/)).to.equal(1);
      });
    });
  });

  describeBoth('host keys', ({ plan, inventoryOf }) => {
    it('accepts a hashed entry with a port, and refuses it once the key differs', async () => {
      const { port } = await startSshd();
      const [right, wrong] = [hostKeyOf('lb-1'), hostKeyOf('lb-2')].map((key) =>
        knownHosts(`[${NODE}]:${port} ${key}`),
      );
      for (const file of [right, wrong]) await execa('ssh-keygen', ['-H', '-f', file]);
      expectEntered(await plan({ port, knownHosts: right }));
      expectFailure(await plan({ port, knownHosts: wrong }), /host key has changed/);
    });

    it('refuses an unknown host without a terminal, before it offers a key', async () => {
      const { port, count } = await startSshd();
      expectFailure(await plan({ port, knownHosts: knownHosts() }), /host key is not in .*SHA256:/, /accept-new/);
      expect(await count(/ops/)).to.equal(0);
    });

    it('refuses a revoked key that a pattern would accept', async () => {
      const key = hostKeyOf('lb-1');
      const file = knownHosts(`192.0.2.* ${key}`, `@revoked * ${key}`);
      expectFailure(await plan({ knownHosts: file }), /host key is revoked in \S+known_hosts:2/);
    });

    it('refuses a key that is revoked without a port, on any port', async () => {
      const { port } = await startSshd();
      const file = knownHosts(`@revoked ${NODE} ${hostKeyOf('lb-1')}`);
      expectFailure(await plan({ port, knownHosts: file, hostKeyPolicy: 'accept-new' }), /revoked in \S+:1/);
    });

    describe('[long]', () => {
      it('accepts a pattern, unless it excludes the host', async () => {
        expectEntered(await plan({ knownHosts: knownHosts(`192.0.2.?1 ${hostKeyOf('lb-1')}`) }));
        expectFailure(await plan({ knownHosts: knownHosts(`*,!${NODE} ${hostKeyOf('lb-1')}`) }), /is not in/);
      });

      for (const type of ['ecdsa', 'rsa']) {
        it(`negotiates the recorded ${type} key although the server has an Ed25519 key too`, async () => {
          const key = newKey({ type });
          const { port } = await startSshd([`HostKey ${await upload(key)}`]);
          expectEntered(await plan({ port, knownHosts: knownHosts(`[${NODE}]:${port} ${publicKeyOf(key)}`) }));
        });
      }

      it('refuses a host that has lost its recorded type of key', async () => {
        const file = knownHosts(`${NODE} ${publicKeyOf(newKey({ type: 'ecdsa' }))}`);
        expectFailure(await plan({ knownHosts: file, hostKeyPolicy: 'accept-new' }), /host key has changed/);
      });

      it('records a new key under accept-new, hashed if ~/.ssh/config says so', async () => {
        const file = knownHosts();
        const HOME = homeWith({ config: 'HashKnownHosts yes' });
        expectEntered(await plan({ knownHosts: file, hostKeyPolicy: 'accept-new' }, { HOME }));
        expect(readFileSync(file, 'utf8')).not.to.include(NODE);
        expect((await execa('ssh-keygen', ['-F', NODE, '-f', file])).stdout).to.include(hostKeyOf('lb-1'));
      });

      it('asks once about all new hosts, and records them only after a yes', async () => {
        const file = knownHosts();
        const inventory = inventoryOf({ knownHosts: file }, BOTH);
        const refused = await atTerminal('plan', inventory, [[/\[y\/N\]/, 'n']], 'xterm');
        expect(refused.exitCode).to.equal(1);
        expect(refused.all.split('[y/N]').map((part) => part.includes('failed on lb-1, lb-2'))).to.eql([false, true]);
        expect(readFileSync(file, 'utf8')).to.equal('');
        const accepted = await atTerminal('plan', inventory, [[/\[y\/N\]/, 'y']], 'xterm');
        expectEntered(accepted);
        expect(accepted.all).not.to.include('failed');
        expect(readFileSync(file, 'utf8')).to.include(hostKeyOf('lb-1')).and.include(hostKeyOf('lb-2'));
      });

      it('reaches an IPv6 address', async () => expectEntered(await plan({ host: lab.node('lb-1').address6 })));
    });
  });
});

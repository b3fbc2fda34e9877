import { expect } from 'chai';
import { homeWith, knownHosts } from '../remote/support.ts';
import { provision } from '../support/cli.ts';
import { waitFor } from './harness/index.ts';
import { describeBoth, expectEntered, expectFailure, hostKeyOf, lab, NODE, startSshd } from './ssh-support.ts';

const JUMP = lab.node('lb-2').address;
const ACCEPTED = /^Accepted publickey/;
const DROPPED = /MaxStartups/i;

async function expectRootShells(open, count) {
  const users = Array.from({ length: count }, async () => String((await (await open()).run('id -u')).stdout));
  expect(await Promise.all(users)).to.eql(Array(count).fill('0\n'));
}

describe('SSH routes', () => {
  before(() => lab.reset(['lb-1', 'lb-2']));

  describeBoth('jump hosts', ({ plan, withShells, inventoryOf }) => {
    it('passes a chain of two, with one login at each for all nodes', async () => {
      const first = await startSshd(['MaxSessions 0', 'MaxStartups 1'], 'lb-2');
      const second = await startSshd([`AllowUsers ops@${JUMP}`]);
      expectEntered(await plan({ jump: `nosudo@${first.address},${second.address}` }, { names: ['lb-1', 'lb-2'] }));
      expect([await first.count(ACCEPTED), await second.count(ACCEPTED)]).to.eql([1, 1]);
    });

    it('runs a ProxyCommand, also for an account without a shell', async () => {
      const { port } = await startSshd([`AllowUsers ops@${JUMP}`]);
      const ssh = `ssh -F /dev/null -i ${lab.identityFile} -o UserKnownHostsFile=${lab.knownHostsFile}`;
      const HOME = homeWith({ config: `ProxyCommand ${ssh} -W %h:%p ops@${JUMP}` });
      expectEntered(await plan({ port }, { HOME, SHELL: '/usr/sbin/nologin' }));
    });

    describe('[long]', () => {
      it('follows ProxyJump in ~/.ssh/config, unless the inventory says none', async () => {
        const { port, count } = await startSshd([], 'lb-2');
        const config = `Host bastion\n HostName ${JUMP}\n Port ${port}\n User nosudo\nHost 192.0.2.*\n ProxyJump bastion`;
        const HOME = homeWith({ config });
        expectEntered(await plan({}, { HOME }));
        expectEntered(await plan({ jump: 'none' }, { HOME }));
        expect(await count(/^Accepted publickey for nosudo/)).to.equal(1);
      });

      it('verifies the key of the jump host, and of the node behind it', async () => {
        const [node, jump] = [hostKeyOf('lb-1'), hostKeyOf('lb-2')];
        const through = (key) => plan({ jump: JUMP, knownHosts: knownHosts(`${JUMP},${NODE} ${key}`) });
        expectFailure(await through(node), /jump host 192.0.2.12: its host key has changed/);
        expectFailure(await through(jump), /lb-1: its host key has changed/);
      });

      it('tells a dead jump host from a node that it cannot reach', async () => {
        expectFailure(await plan({ jump: `${JUMP}:1` }), /jump host 192.0.2.12: .*connection refused/);
        expectFailure(await plan({ jump: JUMP, port: 1 }), /the jump host cannot reach 192.0.2.11 port 1/);
        const { address } = await startSshd(['AllowTcpForwarding no'], 'lb-2');
        expectFailure(await plan({ jump: address }), /allows TCP forwarding/);
      });

      it('shows what a failing ProxyCommand printed', async () => {
        const HOME = homeWith({ config: `ProxyCommand sh -c 'echo token expired >&2'` });
        expectFailure(await plan({}, { HOME }), /its ProxyCommand failed/, /token expired/);
      });

      it('carries 30 logins on one connection, under the MaxStartups behind it', async () => {
        const jump = await startSshd([], 'lb-2');
        const { port, count } = await startSshd(['MaxStartups 10']);
        await withShells({ jump: jump.address, port }, (open) => expectRootShells(open, 30));
        expect([await jump.count(ACCEPTED), await count(DROPPED)]).to.eql([1, 0]);
      });

      it('tries again when a server drops logins', async () => {
        const { port, count } = await startSshd(['MaxStartups 2']);
        await withShells({ port }, (open) => expectRootShells(open, 10));
        expect(await count(DROPPED)).to.be.above(0);
      });

      it('leaves no connection behind when provision is killed', async () => {
        const jump = await startSshd([], 'lb-2');
        const { port, count } = await startSshd(['ForceCommand cat']);
        const run = provision('plan', inventoryOf({ jump: jump.address, port }));
        await waitFor('the login', () => count(ACCEPTED));
        run.kill('SIGKILL');
        const connections = async () => (await lab.exec('lb-2', `ss -Ht state established sport ${jump.port}`)).stdout;
        await waitFor('the end of the connection', async () => (await connections()) === '');
      });
    });
  });

  describeBoth('a connection that dies', ({ withShells }) => {
    const expectLost = async (reply) => expect(await reply.catch(({ message }) => message)).to.match(/was lost/);

    it('fails the request when the server is killed', async () => {
      // Root's shell is a child of the sshd that holds the connection, and runs a request for a lock itself.
      await withShells({ user: 'root' }, async (open) =>
        expectLost((await open()).run('kill -9 $PPID; sleep 5', { takesLock: true })),
      );
    });

    it('notices a link that drops every packet, directly and through a jump host [long]', async () => {
      await withShells({}, (direct) =>
        withShells({ jump: JUMP }, async (jumped) => {
          const shells = [await direct(), await jumped()];
          await lab.cutLink('lb-1');
          await Promise.all(shells.map((shell) => expectLost(shell.run('true')))).finally(() =>
            lab.restoreLink('lb-1'),
          );
        }),
      );
      await lab.reset(['lb-1']);
    });
  });
});

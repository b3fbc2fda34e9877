import { copyFileSync, rmSync } from 'node:fs';
import { expect } from 'chai';
import { execa } from 'execa';
import { knownHosts, newKey, publicKeyOf, withAgent } from '../remote/support.ts';
import { scratchFolder } from '../support/scratch.ts';
import { startFidoAgent } from './ssh-fido-agent.ts';
import { expectEntered, expectFailure, hostKeyOf, lab, NODE, over, startSshd, upload } from './ssh-support.ts';

const { plan } = over(undefined);
const POST_QUANTUM = 'KexAlgorithms sntrup761x25519-sha512@openssh.com';

describe("falling back to the system's ssh", () => {
  const authority = newKey();
  let trustsAuthority;

  const certify = async (key, ...options) => {
    await execa('ssh-keygen', ['-s', authority, '-I', 'test', ...options, `${key}.pub`]);
    return key;
  };
  const expectOnlyOpenssh = async (ssh, need, env?) => {
    expectEntered(await plan(ssh, env));
    expectFailure(await plan({ ...ssh, transport: 'ssh2' }, env), need, /set ssh\.transport to auto or openssh/);
  };

  before(async () => {
    await lab.reset(['lb-1', 'lb-2']);
    trustsAuthority = await startSshd([`TrustedUserCAKeys ${await upload(`${authority}.pub`)}`]);
  });

  it('does not happen on an ordinary node, which needs no program at all', async () => {
    expectEntered(await plan({}, { PATH: scratchFolder() }));
  });

  it('happens for a user certificate', async () => {
    const identityFile = await certify(newKey(), '-n', 'ops');
    await expectOnlyOpenssh({ port: trustsAuthority.port, identityFile }, /the certificate \S+-cert\.pub/);
  });

  it('happens for a server with only a post-quantum key exchange', async () => {
    await expectOnlyOpenssh({ port: (await startSshd([POST_QUANTUM])).port }, /no matching key exchange/);
  });

  describe('[long]', () => {
    it('happens for a certificate that only the agent has', async () => {
      const key = await certify(newKey(), '-n', 'ops');
      await withAgent([key], async (SSH_AUTH_SOCK) => {
        rmSync(key);
        const ssh = { port: trustsAuthority.port, identityFile: undefined };
        await expectOnlyOpenssh(ssh, /agent's certificate/, { SSH_AUTH_SOCK });
      });
    });

    it('happens for a FIDO key', async () => {
      const { socket, publicKey } = await startFidoAgent();
      await lab.exec('lb-1', 'cat >>~ops/.ssh/authorized_keys', { input: `${publicKey}\n` });
      await expectOnlyOpenssh({ identityFile: undefined }, /sk-ssh-ed25519/, { SSH_AUTH_SOCK: socket });
    });

    it('is named for a server that takes only GSSAPI', async () => {
      const { port } = await startSshd(['GSSAPIAuthentication yes', 'AuthenticationMethods gssapi-with-mic']);
      expectFailure(await plan({ port, transport: 'ssh2' }), /Only the system's ssh can use GSSAPI/);
      expectFailure(await plan({ port }), /^ +The server wants gssapi-with-mic\. For GSSAPI, run kinit/m);
    });

    it('happens for a host certificate, and refuses one for another host', async () => {
      const serverFor = async (principal) => {
        const key = `${scratchFolder()}/host`;
        copyFileSync(knownHosts(hostKeyOf('lb-1')), `${key}.pub`);
        await certify(key, '-h', '-n', principal);
        return (await startSshd([`HostCertificate ${await upload(`${key}-cert.pub`)}`])).port;
      };
      const ssh = {
        knownHosts: knownHosts(`@cert-authority * ${publicKeyOf(authority)}`),
        hostKeyPolicy: 'accept-new',
      };
      expectEntered(await plan({ ...ssh, port: await serverFor(NODE) }));
      expectFailure(await plan({ ...ssh, port: await serverFor('other') }), /host certificate is invalid/);
    });

    it('happens for the jump host alone, or for the node alone', async () => {
      const jump = await startSshd([POST_QUANTUM], 'lb-2');
      expectEntered(await plan({ jump: jump.address }, { names: ['lb-1', 'lb-2'] }));
      expect(await jump.count(/^Accepted/)).to.equal(1);
      expectEntered(await plan({ jump: lab.node('lb-2').address, port: (await startSshd([POST_QUANTUM])).port }));
    });

    it('is named as the remedy where there is no ssh', async () => {
      const PATH = scratchFolder();
      expectFailure(await plan({ port: (await startSshd([POST_QUANTUM])).port }, { PATH }), /install the OpenSSH/);
      expectFailure(await plan({ transport: 'openssh' }, { PATH }), /there is no ssh on the PATH/);
    });
  });
});

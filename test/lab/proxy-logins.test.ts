import { expect } from 'chai';
import { provision, succeed } from '../support/cli.ts';
import { inventoryFile } from '../support/scratch.ts';
import { inLoginShell, logged, SITE, withLogin } from './support/proxy.ts';
import { CLIENTS, expectThroughSquid, inventoryWith, lab, NODE, PUBLIC } from './support/proxy-clients.ts';

describe('the proxy, with awkward logins [long]', () => {
  before(() => lab.reset([NODE]));
  const punctuation = '!"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~';

  for (const password of [punctuation, ' %h%%25%2 $(id) ${HOME} ', 'пароль 密码🔑', 'x'.repeat(200)]) {
    it(`carries every consumer with ${JSON.stringify(password.slice(0, 40))}`, async () => {
      await lab.setProxyLogin('svc', password);
      await succeed('apply', inventoryWith(withLogin('svc', password, { exposeCredentials: PUBLIC })));
      for (const client of Object.keys(CLIENTS)) await expectThroughSquid(client, 'svc');
    });
  }

  it('refuses a control character, with nothing changed', async () => {
    const before = lab.snapshot(NODE);
    const { all, exitCode } = await provision('apply', inventoryWith(withLogin('svc', 'a\tb')));
    expect(exitCode, all).to.equal(2);
    expect(all).to.include('control character');
    expect(lab.snapshot(NODE)).to.eql(before);
  });

  it('takes a domain account from a Secret, and gives sudo alone the login', async () => {
    await lab.setProxyLogin('CORP\\svc', 'p@ss/#1');
    const url = lab.authProxyUrl.replace('//', '//CORP\\svc:p@ss/#1@');
    const secret = { kind: 'Secret', data: { HTTP_PROXY: btoa(url) }, stringData: { https_proxy: url } };
    const proxy = { fromSecret: 'secret.yaml', exposeCredentials: ['sudo'] };
    await succeed('apply', inventoryFile({ ...inventoryWith({}), proxy }, { 'secret.yaml': secret }));
    for (const client of ['containerd', 'apt', 'sudo'])
      expect(await logged(await CLIENTS[client]())).to.include({ status: 200 });
    expect((await inLoginShell(NODE, `curl -sS ${SITE}`, { reject: false })).stderr).to.include('407');
    // The limit that the docs state.
    await lab.exec(NODE, "echo 'session required pam_env.so readenv=1' >>/etc/pam.d/sudo");
    expect((await inLoginShell(NODE, 'sudo printenv https_proxy')).stdout).to.equal(lab.authProxyUrl);
  });
});

import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { provision, provisionJson, succeed } from '../../support/cli.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { attachLab } from '../harness/index.ts';
import { recordCommandLines } from '../support/command-lines.ts';
import { bareInventory } from '../support/playbooks.ts';
import { HOSTS_LINE, startRegistries } from './servers.ts';

const lab = attachLab();
const PASSWORD = 'pull-9f3a "ö" \\ $HOME:%41';

export interface Runtime {
  node: string;
  /** The node's `registryRuntimes`. */
  names?: string[];
  boot: () => Promise<unknown>;
  /** With nothing cached. */
  pull: (image: string) => Promise<{ ok: boolean; message: string }>;
}

/** The hooks and helpers of a suite in which one runtime meets the demanding registries. */
export function setUpPulls({ node, names, boot, pull }: Runtime) {
  const login = { username: 'robot$lab+puller', password: PASSWORD };
  const suite = {
    login,
    registries: undefined,
    inventoryOf: (registryMirrors) => {
      const inventory = bareInventory(lab, [node], { registryMirrors });
      const [{ name, address, roles }] = inventory.nodes;
      return { ...inventory, nodes: [{ name, address, ...(names ? { registryRuntimes: names } : { roles }) }] };
    },
    /** Only the third has the image, and it demands both a login and a certificate. */
    inOrder: (changes = {}) => {
      const { urls, ca, client } = suite.registries;
      const password = { file: `${scratchFolder({ password: login.password })}/password` };
      const strict = { url: urls.strict, ca, username: login.username, password, client: client.given, ...changes };
      return suite.inventoryOf({
        'registry.corp.test': [urls.dead, { url: urls.nosy, ca }, strict, { url: urls.basic, ca }],
      });
    },
    apply: async (inventory, command = 'apply') => {
      // systemd allows only so many starts in a row.
      await lab.exec(node, 'systemctl reset-failed');
      return succeed(command, inventory);
    },
    pull: (image = lab.image) => {
      suite.registries.seen.length = 0;
      return pull(image);
    },
    expectPull: async (image?) => {
      const { ok, message } = await suite.pull(image);
      expect(ok, `${message}\n${JSON.stringify(suite.registries.seen, undefined, 1)}`).to.equal(true);
    },
    seenBy: (name) => suite.registries.seen.filter((request) => request.name === name),
  };
  before(async () => {
    suite.registries = await startRegistries(login);
    await boot();
    await lab.exec(node, `echo '${HOSTS_LINE}' >>/etc/hosts`);
  });
  after(() => suite.registries?.stop());
  return suite;
}

export function itPulls(node: string, suite: ReturnType<typeof setUpPulls>) {
  const { login, inventoryOf, inOrder, apply, pull, expectPull, seenBy } = suite;
  const configuration = async () => {
    const script = `find /etc/container* /root -printf '%p %m\\n' -type f -exec sha256sum {} +`;
    return (await lab.exec(node, script)).stdout.split('\n').toSorted();
  };
  let bare;
  before(async () => (bare = await configuration()));

  it('passes a dead mirror and one without the image, and logs in only at the third', async () => {
    const commandLines = await recordCommandLines(lab, node);
    const inventory = inOrder();
    const runs = [];
    for (const command of ['plan', 'apply', 'check']) runs.push(await provision(command, inventory));
    expect(runs[1].exitCode, runs[1].all).to.equal(0);
    await lab.exec(node, 'rm /etc/ld.so.preload');
    await expectPull();
    const { seen, client } = suite.registries;
    expect([...new Set(seen.map(({ name }) => name))]).to.eql(['nosy', 'strict', 'storage']);
    for (const { authorization, hasCertificate } of [...seenBy('nosy'), ...seenBy('storage')]) {
      // podman answers a challenge with an empty name and password.
      expect(authorization).to.be.oneOf([undefined, `Basic ${btoa(':')}`]);
      expect(hasCertificate).to.equal(false);
    }
    expect(await succeed('plan', inventory)).to.include({ changed: false });

    const encoded = Buffer.from(`${login.username}:${PASSWORD}`).toString('base64');
    const secrets = ['pull-9f3a', encoded.slice(20, 40), readFileSync(client.key, 'utf8').split('\n')[2]];
    const journal = (await lab.exec(node, 'journalctl --no-pager')).stdout;
    const shown = [...runs.map(({ all }) => all), journal, await commandLines()].join('\n');
    for (const secret of secrets) expect(shown.split('\n').filter((line) => line.includes(secret))).to.eql([]);
    const search = `grep -rslF ${secrets.map((secret) => `-e '${secret}'`).join(' ')} /etc /root /var/lib/provision /var/log /tmp; true`;
    expect((await lab.exec(node, search)).stdout).to.not.equal('');
    const asUser = await lab.exec(node, 'setpriv --reuid ops --regid ops --init-groups sh', { input: search });
    expect(asUser.stdout).to.equal('');
  });

  it('fails without the login', async () => {
    await apply(inOrder({ username: undefined, password: undefined }));
    expect((await pull()).ok).to.equal(false);
    expect(seenBy('strict')).to.not.eql([]);
  });

  it('fails without the certificate, and pulls again after a rollback', async () => {
    await apply(inOrder());
    await apply(inOrder({ client: undefined }));
    expect((await pull()).ok).to.equal(false);
    expect(seenBy('strict')).to.eql([]);
    await apply(inOrder({ client: undefined }), 'rollback');
    await expectPull();
  });

  it('follows a new password', async () => {
    login.password = '{\n  "a key": "of several lines"\n}';
    expect((await pull()).ok).to.equal(false);
    await apply(inOrder());
    await expectPull();
  });

  it('logs in at a registry that has no mirror, and uses a plain mirror with a path for another', async () => {
    const { urls, ca } = suite.registries;
    const { host } = new URL(urls.basic);
    await apply(inventoryOf({ [host]: { url: urls.basic, ca, ...login }, 'docker.io': `${urls.plain}/v2/hub` }));
    await expectPull(`${host}/lab/tiny:1`);
    await expectPull('docker.io/lab/tiny:1');
    expect([...new Set(seenBy('plain').map(({ authorization }) => authorization))]).to.eql([undefined]);
  });

  it('loses all of it again', async () => {
    await apply(inOrder());
    await apply(inventoryOf({}));
    expect((await pull()).ok).to.equal(false);
    expect(suite.registries.seen).to.eql([]);
    expect(await configuration()).to.eql(bare);
  });
}

export function itChecks(node: string, suite: ReturnType<typeof setUpPulls>) {
  it('has `check` name what each mirror lacks, and leave nothing behind', async () => {
    const { inOrder, inventoryOf, login, registries } = suite;
    const { urls, ca } = registries;
    const findingsOf = async (inventory) => {
      const { checks } = await provisionJson('check', inventory);
      const nameOf = (check) => /\/\/(\w+)/.exec(check)[1];
      return Object.fromEntries(
        checks.map(({ check, status, message, remedy }) => [nameOf(check), `${status}: ${message} ${remedy ?? ''}`]),
      );
    };
    const right = await findingsOf(inOrder());
    expect(right.dead).to.include('failed: does not answer');
    expect(right.nosy).to.include('skipped: it demands a login');
    expect(right.strict).to.include('ok: answers and accepts the login');
    expect((await findingsOf(inOrder({ password: 'wrong one' }))).strict).to.include('failed: refuses the login');
    expect((await findingsOf(inOrder({ client: undefined }))).strict).to.match(/^failed.*set "client"/);
    const others = await findingsOf(
      inventoryOf({ 'docker.io': [urls.storage, `${urls.plain}/v2/hub`, { url: urls.basic, ca, ...login }] }),
    );
    expect(others.storage).to.match(/^failed.*Set "ca"/);
    expect(others.plain).to.include('ok: answers');
    expect(others.basic).to.include('ok: answers and accepts the login');
    expect((await lab.exec(node, 'ls /run')).stdout).not.to.include('provision-check');
  });
}

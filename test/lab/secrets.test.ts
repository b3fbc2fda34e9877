import { readdirSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import { execa } from 'execa';
import { provision } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { attachLab, labInventory } from './harness/index.ts';
import { recordCommandLines } from './support/command-lines.ts';

const lab = attachLab();
const MARKER = 'Zq7x';
const TRACING = ['-f', '--seccomp-bpf', '-e', 'trace=execve', '-e', 'signal=none', '-s', '100000'];

describe('secrets', () => {
  it('reach no output, log, plan file, command line, journal or world-readable file', async () => {
    await lab.reset(['lb-1', 'lb-2'], { withPackages: true });
    const folder = scratchFolder();
    const keys = scratchFolder();
    await execa({ cwd: keys })`openssl req -x509 -newkey ed25519 -nodes -subj /CN=shop -days 90 -keyout key -out cert`;
    const keyBody = readFileSync(`${keys}/key`, 'utf8').split('\n')[1].slice(24);
    await lab.exec('lb-1', 'chpasswd', { input: `asksudo:${MARKER}-login\n` });
    await lab.exec(
      'lb-1',
      "echo 'PasswordAuthentication yes' >/etc/ssh/sshd_config.d/00-test.conf && systemctl restart ssh",
    );

    const base = labInventory(lab);
    const inventoryWith = (suffix, more = {}) => ({
      ...base,
      ssh: {
        ...base.ssh,
        user: 'asksudo',
        identityFile: `${keys}/none`,
        password: { env: 'LOGIN' },
        sudoPassword: { env: 'LOGIN' },
      },
      nodes: base.nodes.filter(({ name }) => name !== 'lb-2'),
      proxy: {
        http: lab.authProxyUrl,
        https: lab.authProxyUrl,
        username: 'svc',
        password: `${MARKER} p@ss%${suffix}`,
        testUrls: 'https://www.corp.test/',
        // Each traced process is slow, and these get the same drop-in as containerd.
        consumers: { crio: false, kubelet: false, etcd: false, k3s: false, rke2: false, k0s: false },
      },
      vrrpIps: [{ ip: '192.0.2.251', password: `${MARKER}${suffix}` }, base.vrrpIps[0]],
      loadBalancer: {
        stats: { password: `${MARKER} stats ${suffix}` },
        maintenance: { certificate: `${keys}/cert`, key: { file: `${keys}/key` } },
        ...more,
      },
    });

    // Every program that starts on the node or under provision, however short its life.
    const commandLinesOnNode = await recordCommandLines(lab, 'lb-1');
    const trace = `${scratchFolder()}/trace`;
    const wrapper = ['strace', ...TRACING, '-A', '-o', trace];

    const outputs = [];
    const run = async (args, inventory, expected = 0) => {
      const { all, exitCode } = await provision(
        `${args} --hosts lb-1${args.startsWith('render') ? '' : ` --log ${folder}/log`}`,
        inventory,
        { env: { LOGIN: `${MARKER}-login` }, wrapper },
      );
      expect(exitCode, all).to.equal(expected);
      outputs.push(all);
    };
    await lab.setProxyLogin('svc', inventoryWith(1).proxy.password);
    await run('apply --json', inventoryWith(1));
    await run('apply', inventoryWith(2), 1);
    await lab.setProxyLogin('svc', inventoryWith(2).proxy.password);
    await run(`plan --out ${folder}/plan`, inventoryWith(2));
    await run('apply', inventoryWith(2, { raw: { global: 'nonsense' } }), 1);
    await run('apply', inventoryWith(2));
    const reading = ['rollback --dry-run', 'check', 'status --json', 'history', `render --out ${folder}/rendered`];
    await Promise.all(reading.map((command) => run(command, inventoryWith(2))));
    const onNode = await commandLinesOnNode();

    const written = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const places = {
      output: outputs.join(),
      files: written.map(({ parentPath, name }) => readFileSync(`${parentPath}/${name}`, 'utf8')).join(),
      commandLines: onNode + readFileSync(trace, 'utf8'),
      journal: (
        await lab.exec('lb-1', 'journalctl -o cat; systemctl show-environment; cat /var/lib/provision/runs/*/log')
      ).stdout,
      readable: (
        await lab.exec(
          'lb-1',
          'runuser -u nosudo -- grep -rsaI "" /etc /var/lib/provision /var/lib/haproxy /run /tmp --devices=skip; true',
        )
      ).stdout,
    };
    expect(onNode)
      .to.match(/^haproxy -c /m)
      .and.match(/^curl /m)
      .and.match(/^sudo /m);
    expect(places.commandLines).to.include('"history"');
    expect((await lab.exec('lb-1', `grep -rl ${MARKER} /etc | wc -l`)).stdout).to.equal('6');
    for (const [place, text] of Object.entries(places)) {
      expect(
        text.split('\n').filter((line) => line.includes(MARKER) || line.includes(keyBody)),
        place,
      ).to.eql([]);
    }
  });
});

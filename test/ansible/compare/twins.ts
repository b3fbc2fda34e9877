// A twin is one machine booted twice from the same disk, so both tools meet the same name, address and facts.
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { attachLab, waitFor } from '../../lab/harness/index.ts';
import { initPid } from '../../lab/harness/machine/exec.ts';
import { machinePaths } from '../../lab/harness/paths.ts';
import { addIdentity } from '../../lab/harness/setup/identities.ts';
import { inParallel } from '../../lab/harness/support.ts';
import { CONTROLLER, FLEET } from '../../lab/harness/topology.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { ansible, baseImage, extraRepositories, python, repository, script } from './images.ts';
import type { Trial } from './trial.ts';

const [CAP_SYS_MODULE, CAP_SYS_TIME] = [1n << 16n, 1n << 25n];

export type Twins = Awaited<ReturnType<typeof openTwins>>;

export async function openTwins({ nodes: count, packages }: { nodes: number; packages: string[] }) {
  const lab = attachLab();
  const nodes = FLEET.slice(0, count).map(({ name, address }) => ({ name, address }));
  const names = nodes.map(({ name }) => name);
  const keys = join(python.folder, 'keys');
  const extras = extraRepositories(packages);
  const pythonLayer = join(python.folder, 'layer');
  const layers = [...[...extras, repository].map(({ folder }) => join(folder, 'layer')), pythonLayer, baseImage];
  const hostKey = readFileSync(join(keys, 'ssh_host_ed25519_key.pub'), 'utf8');
  const known = nodes.map(({ address }) => `${address} ${hostKey}`).join('');
  const ssh = { user: 'ops', identityFile: join(keys, 'id_ed25519'), knownHosts: `${scratchFolder({ known })}/known` };

  const site = scratchFolder();
  const repositories = [
    ['debian', join(repository.folder, 'debs')],
    ['docker', join(repository.folder, 'docker')],
    ...extras.map(({ folder }) => ['extra', join(folder, 'debs')]),
  ];
  for (const machine of FLEET.slice(0, count)) {
    await addIdentity(machine);
    await execa('bash', [script('keep-identity.sh'), machinePaths(machine.name).identity, keys, machine.name]);
  }
  await serve(site);

  /** Makes the nodes bare, and ready for this playbook. */
  const boot = async ({ playbook, before = '' }: Trial, { hasPython = true } = {}) => {
    const www = join(dirname(playbook), 'www');
    const pages = existsSync(www) ? readdirSync(www).map((name) => [name, join(www, name)]) : [];
    for (const name of readdirSync(site)) rmSync(join(site, name));
    for (const [name, target] of [...repositories, ...pages]) symlinkSync(target, join(site, name));

    await lab.reset(names, { layers: layers.filter((layer) => hasPython || layer !== pythonLayer) });
    await inParallel(names, async (name) => {
      assertHarmless(name);
      // Ansible finds a node's default address by its route. The controller has no way out.
      await lab.exec(name, `ip route add default via ${CONTROLLER.address}`);
      // Through systemd, since `exec` has all the capabilities of this machine's root.
      if (before) await lab.exec(name, 'systemd-run --quiet --wait --pipe bash -e', { input: before });
    });
  };
  return { lab, nodes, names, ssh, layers, pythonLayer, boot };
}

// It ends with the lab.
async function serve(folder: string) {
  const server = ['-m', 'http.server', '--bind', CONTROLLER.address, '--directory', folder, '80'];
  void execa(join(ansible.folder, 'conda/bin/python'), server, { stdio: 'ignore', reject: false });
  await waitFor("the twins' web server", () => fetch(`http://${CONTROLLER.address}/`, { method: 'HEAD' }));
}

// Roles start time daemons and load modules, and a container shares this machine's kernel.
function assertHarmless(name: string) {
  const [, bounds] = /^CapBnd:\s*(\w+)/m.exec(readFileSync(`/proc/${initPid(name)}/status`, 'utf8'));
  if (BigInt(`0x${bounds}`) & (CAP_SYS_MODULE | CAP_SYS_TIME))
    throw new Error(`${name} could set this machine's clock or load a module into its kernel, so nothing runs on it.`);
}

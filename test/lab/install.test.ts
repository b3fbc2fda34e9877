// install.prepare.ts has installed the package. Nothing here runs the checkout's own program.
import { readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { stringify } from 'yaml';
import { blocksOf, linesOf } from '../docs/pages.ts';
import { scratchFolder } from '../support/scratch.ts';
import { attachLab, labInventory } from './harness/index.ts';
import { answersOf, TECHNICAL } from './support/traffic.ts';

const lab = attachLab();

/** A new user's shell, with the lab's key in ~/.ssh. */
function shellWith(route) {
  const installs = process.env.PROVISION_INSTALLS;
  expect(installs, 'install.prepare.ts failed; its error is above').to.be.a('string');
  expect(realpathSync(join(installs, route, 'bin/provision'))).to.include(`${route}/lib/node_modules/provision/`);
  const home = scratchFolder({ 'corporate-root.pem': readFileSync(lab.caFile), '.ssh/config': '' });
  writeFileSync(join(home, '.ssh/id_ed25519'), readFileSync(lab.identityFile), { mode: 0o600 });
  const env = { HOME: home, PATH: `${join(installs, route, 'bin')}:${process.env.PATH}` };
  return { home, run: (line) => execa('bash', ['-c', line], { cwd: home, env, extendEnv: false, stdin: 'ignore' }) };
}

describe('the installed package', () => {
  it('from npm pack follows docs/getting-started.md word for word [long]', async () => {
    const { home, run } = shellWith('tarball');
    await lab.reset(['lb-1', 'lb-2', 'cp-1', 'w-1']);
    for (const block of blocksOf('docs/getting-started.md')) {
      if (block.language === 'yaml') writeFileSync(join(home, 'inventory.yaml'), block.body);
      const shown = block.language === 'console' ? block.body.split(/^\$ .*\n/m).slice(1) : [];
      for (const [index, line] of linesOf(block).filter(Boolean).entries()) {
        const { stdout, stderr } = await run(line);
        expect(stderr, `${line}\n${stderr}`).not.to.match(/^(warning|error)/m);
        if (shown[index]) expect(stdout, line).to.equal(shown[index].trim());
      }
    }
    expect(await answersOf(`https://${TECHNICAL}:6443/`)).to.eql(['cp-1:6443']);
    expect(await lab.pull('w-1', lab.image)).to.include({ ok: true });
  });

  it("from a git URL does the main job, starting from Kubemarine's file [long]", async () => {
    const { home, run } = shellWith('git');
    const names = ['lb-1', 'cp-1', 'w-1'];
    await lab.reset([...names, 'lb-2']);
    const { nodes, proxy, caCertificates } = labInventory(lab);
    const cluster = {
      cluster_name: 'lab.example.test',
      node_defaults: { username: 'ops', keyfile: lab.identityFile },
      nodes: nodes
        .filter(({ name }) => names.includes(name))
        .map(({ name, address, roles }) => ({ name, internal_address: address, roles })),
      vrrp_ips: [TECHNICAL],
      // Its default maxconn needs more open files than some containers may have.
      services: { loadbalancer: { target_ports: { https: 20_080 }, haproxy: { global: { maxconn: 1000 } } } },
    };
    writeFileSync(join(home, 'cluster.yaml'), stringify(cluster));
    writeFileSync(join(home, 'more.yaml'), stringify({ proxy, caCertificates }));
    await run(`cp ${lab.knownHostsFile} .ssh/known_hosts`);
    await run('provision import cluster.yaml > inventory.yaml && cat more.yaml >> inventory.yaml && provision apply');
    expect(await answersOf(`https://${TECHNICAL}:6443/`)).to.eql(['cp-1:6443']);
    // Only the PROXY protocol tells the worker who asked.
    expect((await answersOf(`http://${TECHNICAL}/`)).join()).to.match(/^w-1:20080\D+192\.0\.2\.1$/);
    expect(await lab.pull('w-1', lab.image)).to.include({ ok: true });
  });
});

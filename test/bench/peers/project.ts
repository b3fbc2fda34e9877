// What the peers have to do: leave the files that provision left.
import { readFileSync } from 'node:fs';
import { machinePaths } from '../../lab/harness/paths.ts';

const OWN_TASKS = ['/etc/haproxy/haproxy.cfg', '/etc/keepalived/keepalived.conf'];

/** By node: the files that provision owns there, each with its task. */
export function ownedFiles(lab, { nodes }) {
  return Object.fromEntries(
    nodes.map(({ name }) => {
      const read = (path) => readFileSync(machinePaths(name).upper + path);
      const snapshot = lab.snapshot(name);
      const files = JSON.parse(String(read('/var/lib/provision/state.json')))
        .resources.filter(({ kind }) => kind === 'file' || kind === 'block')
        .map(({ name: path, owner }) => ({ path, owner, content: read(path), state: snapshot[path] }));
      return [name, files];
    }),
  );
}

/** The contents, under the names by which a peer's project refers to them. */
export function sourceFiles(owned) {
  return Object.fromEntries(
    Object.entries<any>(owned).flatMap(([name, files]) =>
      files.map(({ path, content }) => [`files/${name}${path}`, content]),
    ),
  );
}

/** A node's variables. Its files are grouped by what has to follow when one changes. */
export function variablesOf({ roles }, owned) {
  const files = { services: [], users: [], certificates: [], balancers: [] };
  for (const { path, owner, state } of owned.filter((file) => !OWN_TASKS.includes(file.path))) {
    const ofProxy = /^\/etc\/(systemd|provision)\//.test(path) ? 'services' : 'users';
    const group = { proxy: ofProxy, 'ca-cert': 'certificates' }[owner] ?? 'balancers';
    files[group].push({ path, mode: state.split(' ')[1] });
  }
  return { files, runs_containerd: roles.some((role) => role !== 'balancer') };
}

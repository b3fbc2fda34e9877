import { expect } from 'chai';
import { hideSecretDiffs } from '../../lib/engine/plan/compare.ts';
import { desiredOn, objections, onAll, requestFor } from './support.ts';

async function resourcesOf(...steps) {
  const request = await requestFor(onAll(...steps));
  return desiredOn(request, request.hosts[0]).segments.flatMap(({ claims }) => claims.map(({ resource }) => resource));
}

describe('a step that could do more harm than meant', () => {
  it('removes only the file that it once put into a folder', async () => {
    for (const kind of ['copy', 'template']) {
      const resources = await resourcesOf({ [kind]: { src: 'a.conf', dest: '/etc/app/', state: 'absent' } });
      expect(resources.map(({ name }) => name)).to.eql(['/etc/app/a.conf', '/etc/app/a.conf']);
    }
  });

  it("does not remove etcd's data because a variable is empty", async () => {
    const step = { file: { path: '/var/lib/etcd/{{ "" }}', state: 'absent' } };
    expect(await objections(onAll(step))).to.include('the system needs /var/lib/etcd');
  });

  it("does not take Ansible's inline options for arguments", async () => {
    expect(await objections(onAll({ shell: 'rm -r cache chdir=/srv/app' }))).to.include(
      '"chdir=" would become an argument',
    );
  });

  it('counts an edit of a static pod as a restart', async () => {
    const [{ notify }] = await resourcesOf({ line: { path: '/etc/kubernetes/manifests/etcd.yaml', line: 'a' } });
    expect(notify[0]).to.include({ unit: 'kubelet', disruptive: true, inevitable: true });
  });

  it('creates the file of a sensitive line or block for root alone', async () => {
    const resources = await resourcesOf(
      { line: { path: '/a', line: 'TOKEN=1', create: true }, sensitive: true },
      { block: { path: '/b', content: 'TOKEN=1', create: true }, sensitive: true },
    );
    expect(resources.map(({ rendered }) => rendered.mode)).to.eql([0o600, 0o600]);
  });

  it("shows no diff of a file in which another step has a secret, even before that step's first run", async () => {
    const resources = await resourcesOf(
      { line: { path: '/a', line: 'port=1' } },
      { line: { path: '/a', line: 'password=1' }, sensitive: true },
    );
    const items = resources.map((resource) => ({ name: resource.name, resource }));
    const differences = new Map([[items[0], { operations: [], diff: { before: 'password=0', after: '' } }]]);
    hideSecretDiffs(differences, items, { resources: [] });
    expect(differences.get(items[0])).to.include({ diff: undefined, summary: 'content hidden' });
  });
});

// The shipped playbook with a stand-in for etcdctl. test/lab/cluster-upkeep.test.ts has the real one.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { describeOnScratch, errorsOf, scratchCluster } from '../engine/support/scratch-cluster.ts';
import { scratchFolder } from '../support/scratch.ts';

const DATA = 'the secrets of the cluster';
const SNAPSHOT = Buffer.concat([Buffer.from(DATA), createHash('sha256').update(DATA).digest()]);
const ETCDCTL = `#!/bin/sh
[ -e /srv/data ] || { echo 'connection refused' && exit 1; }
[ "$2" != save ] || { cat /srv/data >"$3.part" && mv "$3.part" "$3"; }
`;

describeOnScratch('etcd-snapshot.yaml', () => {
  let cluster, dest;
  const run = (flags = {}, vars = {}) =>
    cluster.apply('- import_playbook: etcd-snapshot.yaml', {
      vars: { dest, etcdctl: 'stand-in', node_folder: '/run', ...vars },
      ...flags,
    });
  // The process that held the snapshot has a moment to end.
  const leftovers = () =>
    cluster.nodes.b.exec(`grep -rl '${DATA}' /run /var/lib; ls /run | grep snapshot
      for pid in $(cat /srv/holders); do tail -s 0.01 --pid "$pid" -f /dev/null; done; true`);

  beforeEach(async () => {
    const nodes = ['a', 'b'].map((name, index) => ({ name, address: `192.0.2.${index + 1}`, roles: ['etcd'] }));
    cluster = await scratchCluster(['a', 'b'], { isQuick: true, inventory: { nodes, cluster: { name: 'prod' } } });
    dest = scratchFolder();
    for (const node of Object.values(cluster.nodes)) {
      node.write('/usr/local/sbin/stand-in', ETCDCTL, 0o755);
      node.write('/usr/local/sbin/df', '#!/bin/sh\necho && echo disk 0 0 300000\n', 0o755);
      node.write('/usr/local/sbin/setsid', '#!/bin/sh\necho $$ >>/srv/holders && exec /usr/bin/setsid "$@"\n', 0o755);
      node.write('/srv/holders', '');
    }
  });
  afterEach(() => cluster.stop());

  it('fetches from the first healthy member, for the owner alone, and leaves nothing on the node', async () => {
    cluster.nodes.b.write('/srv/data', SNAPSHOT);
    expect([errorsOf(await run({ dryRun: true })), readdirSync(dest)]).to.eql(['', []]);
    expect(errorsOf(await run())).to.equal('');
    const [name, ...others] = readdirSync(dest);
    expect(name).to.match(/^etcd-prod-\d{8}T\d{6}Z\.db$/);
    expect([readFileSync(join(dest, name)), statSync(join(dest, name)).mode & 0o777]).to.eql([SNAPSHOT, 0o600]);
    expect([others, leftovers()]).to.eql([[], '']);
  });

  it('leaves nothing on either side if the snapshot is cut off', async () => {
    cluster.nodes.b.write('/srv/data', SNAPSHOT.subarray(0, -1));
    expect(errorsOf(await run())).to.include('does not match its own checksum');
    expect([readdirSync(dest), leftovers()]).to.eql([[], '']);
  });

  it('leaves nothing on the node if the file cannot be written here [long]', async () => {
    cluster.nodes.b.write('/srv/data', SNAPSHOT);
    const report = await run({}, { dest: join(scratchFolder({ file: '' }), 'file/etcd.db') });
    expect(errorsOf(report)).to.include('etcd.db cannot be written');
    expect(leftovers()).to.equal('');
  });

  it('goes on without an unreachable member, if it is left out or may fail [long]', async () => {
    cluster.nodes.a.isReachable = false;
    cluster.nodes.b.write('/srv/data', SNAPSHOT);
    expect(errorsOf(await run({ hosts: ['b'] }, { dest: `${dest}/one` }))).to.equal('');
    expect(errorsOf(await run({ maxFailures: 1 }, { dest: `${dest}/two` }))).to.equal('no route to host');
    expect(readdirSync(dest)).to.eql(['one', 'two']);
  });

  it('says what is wrong with the members if none is healthy [long]', async () => {
    expect(errorsOf(await run())).to.include('etcd does not answer: connection refused');
  });
});

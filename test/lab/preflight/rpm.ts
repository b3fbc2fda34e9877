import { expect } from 'chai';
import { succeed } from '../../support/cli.ts';
import { removeRepositories, SYSTEMS, serveRepositories } from '../rpm/support.ts';
import { expectExactly, lab, preflight } from './support.ts';

// Any use of rpm or zypper writes these.
const BOOKKEEPING = /rpmdb\.sqlite-(shm|wal)$|YaST2|AnonymousUniqueId/;
const snapshotOf = (node) =>
  Object.entries(lab.snapshot(node)).filter(([path, what]) => !what.startsWith('directory') && !BOOKKEEPING.test(path));

export function rpmRepositories() {
  before(serveRepositories);
  after(async () => {
    await removeRepositories();
    await lab.reset(SYSTEMS.map(({ node }) => node));
  });

  for (const { manager, node, reset, inventory, addRepository } of SYSTEMS) {
    describe(manager, () => {
      before(async () => {
        await reset();
        await succeed('apply', inventory());
      });

      it('reads the repositories through the proxy, and keeps no cache or log', async () => {
        const before = snapshotOf(node);
        const { passed, failed } = await preflight(inventory());
        expect(failed).to.eql([]);
        expect(passed).to.include(`package repositories: ${manager} can read all of them (${node})`);
        expect(Object.fromEntries(snapshotOf(node))).to.eql(Object.fromEntries(before));
        expect((await lab.exec(node, 'ls /var/tmp')).stdout).not.to.include('provision');
      });

      it('names one that it cannot read, without its password', async () => {
        await addRepository('gone', 'http://svc:hidden@192.0.2.2:8080/nowhere', 'skip_if_unavailable=1\n');
        const { failed } = await preflight(inventory());
        expectExactly(failed, [/^package repositories: .*gone/]);
        expect(failed.join()).not.to.include('hidden');
      });
    });
  }
}

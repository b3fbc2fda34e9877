import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { errorsOf, scratchCluster } from '../../engine/support/scratch-cluster.ts';
import { scratchFolder } from '../../support/scratch.ts';

export { describeOnScratch, errorsOf } from '../../engine/support/scratch-cluster.ts';

/**
 * Fresh scratch nodes for each test. `run`, `apply` and `plan` take a list of tasks, or of plays, or the text of a
 * playbook; `files` go beside it. The last two demand success.
 */
export function onScratchNodes(names = ['one'], options = {}) {
  const succeeded = (report) => (expect(errorsOf(report)).to.equal(''), report);
  const test = {
    cluster: undefined,
    node: undefined,
    run(content, { files = {}, ...flags } = {}) {
      const plays = typeof content === 'string' || content[0]?.hosts ? content : [{ hosts: 'all', tasks: content }];
      return test.cluster.ansible(join(scratchFolder({ ...files, 'site.yml': plays }), 'site.yml'), flags);
    },
    apply: (content, flags?) => test.run(content, flags).then(succeeded),
    plan: (content, flags?) => test.apply(content, { ...flags, dryRun: true }),
    rollback: (flags?) => test.cluster.rollback(undefined, flags).then(succeeded),
    /** Gives each node the unit `app`, as test/playbook/systemctl.sh describes it. */
    withUnit(content = 'old') {
      for (const [name, node] of Object.entries(test.cluster.nodes)) {
        node.write('/usr/local/sbin/systemctl', readFileSync(new URL('../systemctl.sh', import.meta.url)));
        for (const path of ['/srv/app.conf', '/run/app']) node.write(path, content);
        node.write('/srv/name', name);
      }
    },
  };
  beforeEach(async () => {
    test.cluster = await scratchCluster(names, { isQuick: true, ...options });
    test.node = test.cluster.nodes[names[0]];
  });
  afterEach(() => test.cluster.stop());
  return test;
}

/** What `debug` has printed on a node, without the steps' names. */
export function printed({ notes }, node?) {
  const own = notes.filter(({ message, nodes }) => /^(.* : )?debug: /.test(message) && (!node || nodes.includes(node)));
  return own.map(({ message }) => message.replace(/^(.* : )?debug: /, ''));
}

/** "ACTION RESOURCE" for each change of a node. */
export function changesOf({ nodes }, index = 0) {
  return nodes[index].changes.map(({ action, resource }) => `${action} ${resource}`);
}

import { expect } from 'chai';
import { changesOf, onScratchNodes } from '../support.ts';

/** A fresh scratch node for each test. `files` go beside the playbook. */
export function useNode(options = {}) {
  const test = onScratchNodes(['a'], options);
  const lab = {
    get node() {
      return test.node;
    },
    get cluster() {
      return test.cluster;
    },
    play: (tasks, files = {}, flags = {}) => test.run(tasks, { files, ...flags }),
    apply: (tasks, files = {}) => test.apply(tasks, { files }),
    snapshot: () =>
      test.node.exec(
        `cd /srv && find . -printf '%p %y %m %u %g %l\\n' | sort && find . -type f -exec cksum {} + | sort`,
      ),

    /** What the task registers. */
    async result(task) {
      const keep = { copy: { dest: '/run/result', content: '{{ result | to_json }}' } };
      await lab.apply([{ ...task, register: 'result', ignore_errors: true }, keep]);
      return JSON.parse(test.node.read('/run/result'));
    },

    /** The plan lists a change and makes none, `check` holds after the apply, no change is left, and a rollback undoes all. */
    async roundTrip(tasks, files, check) {
      const before = lab.snapshot();
      const plan = await test.plan(tasks, { files });
      expect([changesOf(plan).length + plan.notes.length > 0, lab.snapshot()]).to.eql([true, before]);
      await lab.apply(tasks, files);
      check();
      expect(changesOf(await lab.apply(tasks, files))).to.eql([]);
      await test.rollback();
      expect(lab.snapshot()).to.equal(before);
    },
  };
  return lab;
}

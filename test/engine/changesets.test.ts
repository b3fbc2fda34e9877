import { expect } from 'chai';
import { leftPending, pendingForOthers, planChangesets } from '../../lib/engine/plan/changesets.ts';
import { nextState } from '../../lib/engine/state/next-state.ts';
import { emptyState } from '../../lib/engine/state/state.ts';

const restart = { verb: 'restart', subject: 'app', unit: 'app', script: 'x', disruptive: true };
const reload = { ...restart, verb: 'reload', hitless: true };
const rebuild = { verb: 'rebuild', subject: 'store', script: 'x' };

/** Each change is [phase, the actions that it causes]. */
function observationOf(changes, { running = ['app'], state = emptyState() } = {}) {
  const items = changes.map(([phase, notify], index) => ({
    id: `file:/${index}`,
    name: `/${index}`,
    owner: 'task',
    resource: { kind: 'file' },
    needs: [],
    provides: [],
    notify,
    phase,
  }));
  const differences = new Map(items.map((item) => [item, { action: 'create', operations: [], memo: {} }]));
  return { resources: items, differences, unknown: new Set(), running: new Set(running), owners: ['task'], state };
}
const changesetsOf = (observation, noRestart = false) => planChangesets(observation, ({ phase }) => phase, noRestart);
const verbsOf = (changesets) => changesets.map(({ actions }) => actions.map(({ action }) => action.verb).join());

describe("a node's changesets", () => {
  it('merge the restarts of several phases into the last, and prepare in each', () => {
    const changesets = changesetsOf(observationOf([0, 1].map((phase) => [phase, [restart, rebuild]])));
    expect(verbsOf(changesets)).to.eql(['rebuild', 'rebuild,restart']);
    expect(changesets.map(({ disruptive }) => disruptive)).to.eql([false, true]);
  });

  it('restart no unit that is not running', () => {
    expect(verbsOf(changesetsOf(observationOf([[0, [restart]]], { running: [] })))).to.eql(['']);
  });

  it('leave restarts pending on request, but not hitless reloads', () => {
    const observation = observationOf([[0, [restart, reload]]]);
    const changesets = changesetsOf(observation, true);
    expect(verbsOf(changesets)).to.eql(['reload']);
    expect(leftPending(observation, changesets)).to.eql(['restart app']);
  });

  it('keep a restart pending from before the first file is written until it is done', () => {
    const observation = observationOf([[0, [restart]]]);
    const { during, after } = nextState(observation, changesetsOf(observation)[0], 'prod');
    expect(during.pending).to.eql([{ owner: 'task', action: 'restart app' }]);
    expect(after.pending).to.eql([]);
    expect(verbsOf(changesetsOf(observationOf([], { state: during })))).to.eql(['restart']);
    expect(changesetsOf(observationOf([], { state: after }))).to.eql([]);
  });

  it('do what a playbook of the run still has pending, although none of its steps asks for it now', () => {
    const pending = [{ owner: 'playbook a', action: 'restart app' }];
    const observation = observationOf([], { state: { ...emptyState(), pending, actions: { 'restart app': restart } } });
    expect(pendingForOthers(observation)).to.eql(pending);
    expect(verbsOf(changesetsOf({ ...observation, owners: ['playbook a'] }))).to.eql(['restart']);
  });

  it('neither merge nor postpone a restart that the change sets off by itself', () => {
    const observation = observationOf([0, 1].map((phase) => [phase, [{ ...restart, inevitable: true }]]));
    expect(verbsOf(changesetsOf(observation, true))).to.eql(['restart', 'restart']);
  });

  it("leave another task's pending restart to that task", () => {
    const state = {
      ...emptyState(),
      pending: [{ owner: 'other', action: 'restart app' }],
      actions: { 'restart app': restart },
    };
    const observation = observationOf([[0, []]], { state });
    const changesets = changesetsOf(observation);
    expect(verbsOf(changesets)).to.eql(['']);
    expect(nextState(observation, changesets[0], undefined).after.pending).to.eql(state.pending);
  });
});

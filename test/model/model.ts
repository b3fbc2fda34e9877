// What each file must hold, by the manual alone. It knows the true order of events, and nothing of how nodes store it.
import { QUICK_KEPT_RUNS } from '../engine/support/scratch-node.ts';

export const NODES = ['n1', 'n2', 'n3'];
/** Two whole files, of which the first is there beforehand, and a block in someone else's file. */
export const FILES = ['a', 'b', 'block'];

export function newModel() {
  const node = () => ({
    files: { a: 'original\n' },
    /** The lines around the block. */
    around: 'by the vendor\n',
    /** Its content, once a run has made it. */
    switch: undefined,
    /** For each managed file, what comes back when it no longer is. */
    originals: {},
    turns: [],
    isReachable: true,
  });
  return { nodes: Object.fromEntries(NODES.map((name) => [name, node()])), runs: [] };
}

/** `failure` is [a node, 'step' or 'validation']. */
export function apply(model, id, hosts, wanted, [failing, how] = []) {
  model.runs.push({ id });
  for (const name of reachable(model, hosts)) {
    const node = model.nodes[name];
    const stale = FILES.filter((file) => (file in wanted ? node.files[file] !== wanted[file] : file in node.originals));
    const isChanging = stale.length > 0 || node.switch === undefined;
    if (name === failing && (isChanging || how === 'step')) node.turns.push({ run: id, kind: 'nothing' });
    else if (isChanging)
      change(
        node,
        id,
        new Map(stale.map((file) => [file, file in wanted ? { content: wanted[file] } : 'release'])),
        'off\n',
      );
  }
}

export function flip(model, id, hosts, position) {
  model.runs.push({ id, isSwitch: true });
  for (const node of reachable(model, hosts).map((name) => model.nodes[name])) {
    if (node.switch === undefined || node.switch === position) continue;
    node.switch = position;
    node.turns.push({ run: id, kind: 'switch' });
  }
}

/** The runs that these nodes remember and that are no switches, oldest first. */
export function remembered(model, hosts) {
  const turns = reachable(model, hosts).flatMap((name) => kept(model.nodes[name]));
  return model.runs.filter(({ id, isSwitch }) => !isSwitch && turns.some(({ run }) => run === id));
}

/** Returns a pattern for the refusal that is due, if one is. Then nothing has changed. */
export function rollBack(model, id, hosts, typed, force) {
  const names = reachable(model, hosts);
  const known = remembered(model, hosts);
  const last = known.at(-1);
  if (typed === undefined && names.length < hosts.length) return /history of .* cannot be read/;
  const target = typed ?? last?.rollbackOf ?? last?.id;
  if (!known.some((run) => run.id === target)) return /remembers? (no|a) run/;
  const stands = names.some((name) =>
    model.nodes[name].turns.some(({ run, kind }) => run === target && kind === 'change'),
  );
  if (typed === undefined && !last.rollbackOf && !stands) return /left nothing to undo/;

  const undone = model.runs.slice(model.runs.findIndex((run) => run.id === target)).map((run) => run.id);
  const plans = names.map((name) => planRollback(model.nodes[name], undone));
  if (plans.includes('dropped')) return /backups reach back only/;
  if (!force && plans.some((plan) => plan.losesWork)) return /changed by hand/;
  model.runs.push({ id, rollbackOf: target });
  for (const [index, { changes, position }] of plans.entries()) {
    const node = model.nodes[names[index]];
    if (changes.size > 0 || position !== node.switch) change(node, id, changes, position, true);
  }
  return undefined;
}

function planRollback(node, undone) {
  const turns = node.turns.filter(({ run, kind }) => kind === 'change' && undone.includes(run));
  if (turns.some(({ isDropped }) => isDropped)) return 'dropped';
  const changes = new Map();
  let losesWork = false;
  for (const file of FILES) {
    const own = turns.filter(({ wrote }) => file in wrote);
    if (own.length === 0) continue;
    const wasManaged = file in turns[0].before.originals;
    if (!wasManaged && !(file in node.originals)) continue;
    const content = wasManaged ? own[0].before.files[file] : node.originals[file];
    const now = node.files[file];
    if (!wasManaged || now !== content) changes.set(file, wasManaged ? { content } : 'release');
    const left = own.at(-1).wrote[file];
    losesWork ||= now !== left && now !== content && (file !== 'block' || hasOwnLines(now, left, content));
  }
  // The switch stays as it is, unless the run that brought it goes, or the one that took it away.
  const before = turns.length > 0 ? turns[0].before.switch : node.switch;
  return {
    changes,
    losesWork,
    position: before && (node.switch ?? turns.find(({ wrote }) => 'switch' in wrote).before.switch),
  };
}

function hasOwnLines(now = '', ...others) {
  return now.split('\n').some((line) => line !== '' && !others.some((other) => other?.split('\n').includes(line)));
}

function change(node, run, changes, position, isRollback = false) {
  const before = structuredClone({ files: node.files, originals: node.originals, switch: node.switch });
  const wrote = {};
  for (const [file, wanted] of changes) {
    if (!(file in node.originals)) node.originals[file] = file === 'block' ? undefined : node.files[file];
    wrote[file] = node.files[file] = wanted === 'release' ? node.originals[file] : wanted.content;
    if (wanted === 'release') delete node.originals[file];
  }
  if (isRollback || node.switch === undefined) node.switch = position;
  if (node.switch !== before.switch) wrote.switch = node.switch;
  node.turns.push({ run, kind: 'change', before, wrote, isRollback });
}

/** Notes which runs the node has dropped. A rollback drops none. */
export function age(model, id) {
  if (model.runs.find((run) => run.id === id)?.rollbackOf) return;
  for (const { turns } of Object.values(model.nodes).filter((node) => node.turns.at(-1)?.run === id)) {
    for (const [index, turn] of turns.entries()) {
      const later = (kind) => turns.slice(index + 1).filter((other) => other.kind === kind).length;
      turn.isDropped ||= Math.max(later('change'), later(turn.kind)) >= QUICK_KEPT_RUNS;
    }
  }
}

function kept({ turns }) {
  return turns.filter(({ isDropped }) => !isDropped);
}

function reachable(model, hosts) {
  return hosts.filter((name) => model.nodes[name].isReachable);
}

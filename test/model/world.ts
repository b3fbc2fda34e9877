// The real engine and its real scripts on three scratch nodes, beside the model. Each step acts on both and compares.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, statSync, utimesSync } from 'node:fs';
import { execa } from 'execa';
import { newRunId } from '../../lib/engine/state/run-record.ts';
import { block, command, file, liveFact, mapProbe, readFile } from '../../lib/task-api.ts';
import { errorsOf, scratchCluster } from '../engine/support/scratch-cluster.ts';
import { newFolder } from '../engine/support/scratch-node.ts';
import * as expected from './model.ts';

const STATE = '/var/lib/provision';
const SWITCH = '/srv/switch';
const START = Date.parse('2030-01-01T00:00:00Z');
const MINUTE = 60_000;
const position = liveFact(
  'position',
  mapProbe(readFile(SWITCH), (found) => found && String(found.content)),
);

function appTask(wanted = {}, [failing, how] = []) {
  return {
    name: 'app',
    facts: () => [position],
    restore: ({ factOf, node }) => ({ kept: factOf(node, position) ? [SWITCH] : [] }),
    describe: ({ node, fact }) => ({
      resources: [
        file({ path: SWITCH, content: fact(position) ?? 'off\n' }),
        ...['a', 'b']
          .filter((name) => name in wanted)
          .map((name) => file({ path: `/srv/${name}`, content: wanted[name] })),
        ...('block' in wanted ? [block({ path: '/srv/shared', marker: 'app', content: wanted.block })] : []),
        ...(node.name === failing && how === 'step' ? [command({ name: 'fail', script: 'false' })] : []),
      ],
      validations: node.name === failing && how === 'validation' ? [{ name: 'a check', script: 'false' }] : [],
    }),
  };
}

export class World {
  model = expected.newModel();
  /** Minutes since the start, and how far the controller's clock is off. */
  time = { now: 0, skew: 0, wasSkewed: false, hasRebooted: false };
  /** The path of what was damaged. From then on a run may refuse, and the sequence ends with it. */
  damage: { path: string; mustRefuse: boolean } | undefined;
  #cluster;
  #site;

  static async start() {
    const world = new World();
    world.#cluster = await scratchCluster(expected.NODES, { isQuick: true });
    world.#site = world.#cluster.site();
    for (const name of expected.NODES) world.#writeFiles(name);
    return world;
  }

  stop() {
    this.#cluster.stop();
  }

  /** Returns the function that brings the world back to this moment. */
  async save() {
    const folder = newFolder();
    const memory = structuredClone({ model: this.model, time: this.time, damage: undefined });
    const places = Object.entries(this.#cluster.nodes).flatMap(([name, node]) =>
      ['var/lib', 'srv'].map((place) => ({ live: node.path(place), copy: `${folder}/${name}-${place.at(-1)}` })),
    );
    const script = (lines) => execa('sh', ['-ec', lines.join('\n')]);
    await script(places.map(({ live, copy }) => `cp -a ${live} ${copy}`));
    const boots = expected.NODES.map((name) => this.#cluster.nodes[name].read('/proc/sys/kernel/random/boot_id'));
    return async () => {
      // A node that the model says is as before needs no copying, since each step has compared the two.
      const isStale = (name) =>
        this.damage || JSON.stringify(this.model.nodes[name]) !== JSON.stringify(memory.model.nodes[name]);
      const stale = places.filter((_, index) => isStale(expected.NODES[index >> 1]));
      if (stale.length > 0)
        await script([
          `rm -rf ${stale.map(({ live }) => `${live}/*`).join(' ')}`,
          ...stale.map(({ live, copy }) => `cp -aT ${copy} ${live}`),
        ]);
      Object.assign(this, structuredClone(memory));
      for (const [index, name] of expected.NODES.entries()) {
        this.#cluster.nodes[name].write('/proc/sys/kernel/random/boot_id', boots[index]);
        this.#cluster.nodes[name].isReachable = this.model.nodes[name].isReachable;
      }
    };
  }

  async apply({ hosts, wanted, failure, meanwhile }) {
    const id = this.#nextRun();
    const request = this.#request(id, hosts, appTask(wanted, failure));
    let hasWaited = false;
    // The second controller comes when the first has its locks and its plan, and has changed nothing yet.
    const approve = async () => {
      hasWaited = true;
      // Its id is the later one, as if its clock were ahead.
      this.time.wasSkewed = true;
      const free = meanwhile.hosts.filter((name) => !hosts.includes(name));
      const second = this.#nextRun();
      const report = await this.#cluster.run(this.#request(second, meanwhile.hosts, appTask(meanwhile.wanted)));
      const isLocked = ({ name }) => hosts.includes(name) && this.model.nodes[name].isReachable;
      for (const node of report.nodes.filter(isLocked)) assert.match(node.error.message, /another run holds its lock/);
      expected.apply(this.model, second.id, free, meanwhile.wanted);
      this.#finish(second.id);
      this.#tick();
      return true;
    };
    const before = structuredClone(this.model);
    const report = await this.#run({ ...request, approve: meanwhile && approve });
    if (meanwhile && !hasWaited) assert.equal(report.changed, false);
    expected.apply(this.model, id.id, hosts, wanted, failure);
    if (this.damage)
      for (const { name } of report.nodes.filter(({ error }) => error)) this.model.nodes[name] = before.nodes[name];
    else
      for (const { name, status } of report.nodes)
        assert.ok(status !== 'failed' || name === failure?.[0], errorsOf(report));
    this.#finish(id.id);
  }

  async flip({ hosts, to }) {
    const id = this.#nextRun();
    const task = {
      name: 'switch',
      describe: () => ({ resources: [file({ path: SWITCH, content: to, ownedBy: 'app' })] }),
    };
    await this.#run({ ...this.#request(id, hosts, task), isSwitch: true });
    expected.flip(this.model, id.id, hosts, to);
    this.#finish(id.id);
  }

  /** `back` counts the remembered runs from the last one. Without it, no id is given. */
  async rollBack({ hosts, back, force }) {
    const runs = expected.remembered(this.model, hosts);
    const typed = back === undefined ? undefined : runs.at(-1 - (back % runs.length))?.id;
    const id = this.#nextRun();
    const report = await this.#run({
      ...this.#request(id, hosts, appTask()),
      rollback: { run: typed },
      force,
      maxFailures: 0,
    });
    const before = structuredClone(this.model);
    const refusal = expected.rollBack(this.model, id.id, hosts, typed, force);
    const errors = errorsOf(report);
    const doubts = `${errors}${report.warnings.map(({ message }) => message).join()}`;
    if (this.time.wasSkewed && this.time.hasRebooted && /may have come after/.test(doubts)) return;
    const mayRefuse =
      (this.damage && errors.includes(this.damage.path)) ||
      (this.time.wasSkewed && this.time.hasRebooted && /cannot tell whether/.test(errors)) ||
      (this.time.hasRebooted && /backups reach back only/.test(errors));
    if (mayRefuse) this.model = before;
    else if (refusal) assert.match(errors, this.damage ? /./ : refusal);
    else assert.doesNotMatch(errors.replaceAll('no route to host', ''), /\w/);
    if (this.damage?.mustRefuse && !refusal)
      assert.ok(mayRefuse || !this.#usedDamage(before), `${this.damage.path} was accepted`);
    this.#finish(id.id);
  }

  edit({ name, target, text }) {
    const node = this.model.nodes[name];
    if (target === 'around') node.around = `${text}${node.around}`;
    else if (target !== 'block') node.files[target] = text && `${node.files[target] ?? ''}${text}`;
    else if (node.files.block !== undefined && text) node.files.block += text;
    this.#writeFiles(name);
  }

  setLink({ name, isReachable }) {
    this.model.nodes[name].isReachable = this.#cluster.nodes[name].isReachable = isReachable;
  }

  setClock({ skew }) {
    Object.assign(this.time, { skew, wasSkewed: true });
  }

  reboot({ name }) {
    this.#cluster.nodes[name].reboot();
    this.time.hasRebooted = true;
  }

  /** `pick` chooses among the stored files whose path matches, from the newest on. */
  harm({ name, pattern, pick, how }) {
    const node = this.#cluster.nodes[name];
    const stored = existsSync(node.path(STATE))
      ? readdirSync(node.path(STATE), { recursive: true, encoding: 'utf8' })
      : [];
    const paths = stored.map((path) => `${STATE}/${path}`).filter((path) => new RegExp(pattern).test(path));
    const byAge = (a, b) => statSync(node.path(b)).ctimeMs - statSync(node.path(a)).ctimeMs;
    const path = paths.toSorted().toSorted(byAge)[pick % paths.length];
    if (!path) return;
    const text = statSync(node.path(path)).isDirectory() ? undefined : node.read(path);
    const harmed =
      text &&
      { empty: '', cut: text.slice(0, text.length >> 1), newer: text.replace(/"version": ?1/, '"version": 9') }[how];
    // Deleting the state is the way to have provision forget what it owns.
    if (harmed === text && text !== undefined) return;
    node.write(path, path.endsWith('state.json') ? (harmed ?? '') : harmed);
    this.damage = { name, path: path.endsWith('/log') ? STATE : path, mustRefuse: path.endsWith('run.json') };
  }

  // Whether the rollback that the model has just made took back the run of the damaged file.
  #usedDamage(before) {
    const { name, path } = this.damage;
    const undone = before.runs.slice(before.runs.findIndex(({ id }) => id === this.model.runs.at(-1).rollbackOf));
    const changed = this.model.nodes[name].turns.length > before.nodes[name].turns.length;
    return (
      changed &&
      before.nodes[name].turns.some(
        ({ run, kind }) => kind === 'change' && path.includes(run) && undone.some(({ id }) => id === run),
      )
    );
  }

  #request({ clock }, hosts, task) {
    const { inventory } = this.#site;
    return {
      ...this.#site,
      inventory: { ...inventory, settings: new Map([[task.name, {}]]) },
      playbook: { ...this.#site.playbook, plays: [{ name: 'a play', hosts: 'all', tasks: [task.name] }] },
      tasks: [task],
      hosts: this.#site.hosts.filter(({ name }) => hosts.includes(name)),
      maxFailures: Infinity,
      clock,
    };
  }

  async #run(request) {
    const report = await this.#cluster.run(request);
    await Promise.all(Object.values(this.#cluster.nodes).map((node) => node.settle()));
    return report;
  }

  #nextRun() {
    this.#tick();
    // The milliseconds keep two ids apart when the clock has gone back.
    const date = new Date(START + (this.time.now + this.time.skew) * MINUTE + this.time.now);
    return { id: newRunId(date.toISOString()), clock: () => date };
  }

  // Each node's clock is wrong in its own way.
  #tick() {
    this.time.now += 1;
    for (const [index, node] of Object.values(this.#cluster.nodes).entries()) {
      node.write('/proc/uptime', `${this.time.now * 60 + index * 5000}.00 0.00\n`);
      node.write('/run/clock', `${this.#secondsOn(index)}\n`);
    }
  }

  #secondsOn(index) {
    return (START + (this.time.now + (index - 1) * 600) * MINUTE) / 1000;
  }

  #finish(id) {
    expected.age(this.model, id);
    for (const [index, [name, node]] of Object.entries(this.#cluster.nodes).entries()) {
      const log = node.path(`${STATE}/runs/${id}.001/log`);
      if (existsSync(log)) utimesSync(log, this.#secondsOn(index), this.#secondsOn(index));
      const found = Object.fromEntries(
        readdirSync(node.path('/srv')).map((entry) => [entry, node.read(`/srv/${entry}`)]),
      );
      assert.deepEqual(found, JSON.parse(JSON.stringify(this.#filesOf(name))), undefined);
    }
  }

  #filesOf(name) {
    const { files, around, switch: position } = this.model.nodes[name];
    const inside = files.block === undefined ? '' : `# BEGIN provision app\n${files.block}# END provision app\n`;
    return { a: files.a, b: files.b, shared: `${around}${inside}`, switch: position };
  }

  #writeFiles(name) {
    for (const [entry, content] of Object.entries(this.#filesOf(name)))
      this.#cluster.nodes[name].write(`/srv/${entry}`, content);
  }
}

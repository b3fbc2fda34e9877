// Which variables a step sees, and which of them wins.
import { readLines } from '../../document/text-file.ts';
import type { Secret } from '../../inventory/secrets.ts';
import { lookUp } from '../lookups/index.ts';
import type { LookupContext } from '../lookups/lookup.ts';
import { hostsMatching } from '../read/ansible/patterns.ts';
import { computed, fixed, layered, type VariableSource, type Variables } from '../read/variables.ts';
import { builtinVarsOf } from '../template/builtin-vars.ts';
import type { Dialect } from '../template/jinja.ts';
import { type BuiltinVars, Scope } from '../template/scope.ts';
import { LazyRecord } from '../template/values/lazy.ts';
import { nodeCalled } from './controller.ts';
import { factsRecord, factVariables, systemFacts } from './facts.ts';
import { TOP } from './frame.ts';
import { connectionVariables, magicVariables, searchFolders } from './magic-variables.ts';
import type { Member, PlayState } from './model.ts';
import { loaderFor } from './sources.ts';
import type { Walk } from './state.ts';
import { Unknown } from './waiting.ts';

export interface Place extends Member {
  play: PlayState;
  walk: Walk;
}

export interface ScopeOptions {
  /** Such as the loop's item. */
  own?: Variables;
  readSecret?: (secret: Secret) => string;
  /** See `LookupContext`. */
  subfolder?: string;
}

// A role may well have variables called `nodes` or `cluster`, so it finds provision's under `provision`.
const SHARED_BUILTINS = ['inventory_hostname', 'groups', 'group_names', 'playbook_dir'];
const OWN_BUILTINS = ['node', 'nodes', 'cluster', 'vips', 'facts'];

export function scopeOf(place: Place, dialect: Dialect, options: ScopeOptions = {}): Scope {
  const { host, play, walk } = place;
  const { inventory, secrets, play: source } = play.group;
  const { own = new Map(), readSecret = (secret) => walk.access.secret(secret) } = options;
  const all = builtinVarsOf(host.node, inventory, source.playbook.folder, () => systemFacts(host.node, walk));
  const builtins: BuiltinVars = {
    get(name) {
      const variable = own.get(name);
      if (variable) return () => scope.valueOf(name, variable);
      if (dialect === 'ansible') return SHARED_BUILTINS.includes(name) ? all.get(name) : undefined;
      return name === 'ansible_facts' ? () => factsRecord(host, walk, dialect) : all.get(name);
    },
    keys: () => [...(dialect === 'ansible' ? SHARED_BUILTINS : all.keys()), ...own.keys()],
  };
  const extras = new Map([
    ['hostvars', computed(() => hostvars(place, dialect, scope, readSecret))],
    ['ansible_facts', computed(() => factsRecord(host, walk))],
    [
      'provision',
      fixed(
        new LazyRecord(
          () => OWN_BUILTINS,
          (name) => (OWN_BUILTINS.includes(name) ? all.get(name)?.() : undefined),
        ),
      ),
    ],
  ]);
  const variables = layered(dialect === 'ansible' ? ansibleLayers(place, extras) : ownLayers(place, extras));
  const scope: Scope = new Scope(
    variables,
    builtins,
    new Map([...secrets].map(([name, secret]) => [name, () => readSecret(secret)])),
    dialect,
    {
      lookUp: (name, terms, named) =>
        walk.readLocally(() => lookUp(name, terms, named, lookupContext(place, scope, dialect, options))),
      whenUndefined() {
        if (host.mayGetVariables) throw host.mayGetVariables;
      },
      hide: (value) => walk.access.hide([value]),
    },
  );
  return scope;
}

/** The later ones win. */
function ansibleLayers(place: Place, extras: Variables): VariableSource[] {
  const { host, frame, play, walk } = place;
  const { play: source, overrides, ansibleVariablesOf } = play.group;
  const roles = [...play.roles, ...frame.roles.flatMap((role) => [...role.dependencies, role])];
  return [
    extras,
    connectionVariables(place),
    source.defaults,
    ...roles.map(({ defaults }) => defaults),
    ansibleVariablesOf(host.node, source.playbook.folder),
    factVariables(host, walk),
    source.vars,
    host.variables.play,
    ...roles.map(({ vars }) => vars),
    ...frame.variables,
    host.variables.included,
    host.variables.set,
    ...frame.parameters,
    overrides,
    magicVariables(place),
  ];
}

function ownLayers(place: Place, extras: Variables): VariableSource[] {
  const { host, frame, play } = place;
  const { play: source, overrides, variablesOf } = play.group;
  return [
    extras,
    magicVariables(place),
    host.variables.facts,
    source.defaults,
    ...play.roles.map(({ defaults }) => defaults),
    variablesOf(host.node),
    source.vars,
    ...play.roles.map(({ vars }) => vars),
    ...frame.variables,
    host.variables.included,
    host.variables.set,
    ...frame.parameters,
    overrides,
  ];
}

/** What each node has outside any play: its inventory variables, its facts, and what steps have set. */
function hostvars(place: Place, dialect: Dialect, reader: Scope, readSecret: ScopeOptions['readSecret']): LazyRecord {
  const { play, walk } = place;
  const { group } = play;
  const bare = {
    ...play,
    roles: [],
    group: { ...group, play: { ...group.play, vars: new Map(), defaults: new Map() } },
  };
  const { nodes } = group.inventory;
  return new LazyRecord(
    () => nodes.map(({ name }) => name),
    (name) => {
      const node = nodeCalled(name, nodes);
      if (!node) return undefined;
      const scope = scopeOf({ host: walk.hostOf(node), frame: TOP, play: bare, walk }, dialect, { readSecret });
      const read = (variable: string): unknown => {
        const value = variable === 'hostvars' ? undefined : scope.variable(variable);
        reader.hasReadSecret ||= scope.hasReadSecret;
        return value;
      };
      return new LazyRecord(() => scope.names().filter((one) => !/^(hostvars|omit|provision)$/.test(one)), read);
    },
  );
}

export function lookupContext(place: Place, scope: Scope, dialect: Dialect, options: ScopeOptions): LookupContext {
  const { walk, play } = place;
  const folders = searchFolders(place);
  return {
    folders,
    subfolder: options.subfolder ?? 'files',
    variable: (name) => scope.variable(name),
    variableNames: () => scope.names(),
    renderFile(file, more = {}) {
      const own = new Map([
        ...(options.own ?? []),
        ...Object.entries(more).map(([key, value]) => [key, fixed(value)] as const),
      ]);
      const inner = scopeOf(place, dialect, { ...options, own });
      const text = inner.renderFile(readLines(file), file, loaderFor(file, folders));
      scope.hasReadSecret ||= inner.hasReadSecret;
      return text;
    },
    hostsMatching: (pattern) => hostsMatching(pattern, play.group.inventory).nodes.map(({ name }) => name),
    markSecret(value) {
      scope.hasReadSecret = true;
      walk.access.hide([value]);
    },
    isApplying: walk.isApplying,
    unknown() {
      throw new Unknown('a lookup that runs a command');
    },
  };
}

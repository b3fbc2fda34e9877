import { isDeepStrictEqual } from 'node:util';
import { openObject, text } from '../document/fields.ts';
import { mapProbe, type Probe } from '../remote/probe.ts';
import type { ResourceKind } from './kind.ts';
import {
  type Difference,
  type Json,
  kept,
  type Relations,
  type Resource,
  relationsOf,
  withDesiredKey,
} from './resource.ts';

export type State = { [key: string]: Json };

/** A kind of resource that is a few values on the node, so that one function changes it in either direction. */
export interface Setting<S extends State = State> {
  kind: string;
  idOf(name: string): string;
  read(name: string, wanted: Partial<S>): Probe<S>;
  /** Undefined when the node is as wanted. With `isUndoing`, the values are those from before provision came. */
  change(name: string, live: S, wanted: Partial<S>, isUndoing: boolean): Difference | undefined;
}

export type SettingRecord = { name: string; wanted: State; original: State };

export function settingResource<S extends State>(
  setting: Setting<S>,
  name: string,
  given: Partial<S>,
  relations: Relations,
  isUndoing = false,
): Resource {
  const wanted = pick(given, (key) => given[key] !== undefined) as Partial<S>;
  return {
    kind: setting.kind,
    id: setting.idOf(name),
    name,
    shared: true,
    ...withDesiredKey(JSON.stringify(wanted)),
    ...relationsOf(relations),
    look: (record) =>
      mapProbe(setting.read(name, wanted), (live) => {
        const difference = setting.change(name, live, wanted, isUndoing);
        // What comes or goes as a whole is remembered as a whole.
        const isWhole = 'type' in wanted && wanted.type !== live.type;
        const original = { ...pick(live, (key) => isWhole || key in wanted), ...(record as SettingRecord)?.original };
        return difference && { ...difference, memo: { name, wanted, original } };
      }),
  };
}

/** With `keepsEdits`, a rollback refuses to undo what someone else has changed since. */
export function settingKind<S extends State>(typed: Setting<S>, keepsEdits = false): ResourceKind<SettingRecord> {
  const setting = typed as Setting;
  const compare = (name: string, wanted: State, isUndoing: boolean): Probe<Difference | undefined> =>
    mapProbe(setting.read(name, wanted), (live) => setting.change(name, live, wanted, isUndoing));
  return {
    name: setting.kind,
    schema: openObject({ name: text(), wanted: openObject({}), original: openObject({}) }),
    remove: ({ name, original }) =>
      mapProbe(compare(name, original, true), (found) => found ?? kept('already as before')),
    revive: (record, { today, relations }) =>
      isDeepStrictEqual(record, today)
        ? undefined
        : settingResource(setting, record.name, { ...today?.original, ...record.wanted }, relations, true),
    isAltered: keepsEdits ? ({ name, wanted }) => mapProbe(compare(name, wanted, false), Boolean) : undefined,
  };
}

function pick(state: Partial<State>, isKept: (key: string) => boolean): State {
  return Object.fromEntries(Object.entries(state).filter(([key]) => isKept(key)));
}

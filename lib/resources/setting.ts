import { mapProbe, type Probe } from '../remote/probe.ts';
import { type Difference, type Json, type Relations, type Resource, relationsOf } from './resource.ts';

export type State = { [key: string]: Json };

/** A kind of resource that is a few values on the node, so that one function changes it in either direction. */
export interface Setting<S extends State = State> {
  kind: string;
  idOf(name: string): string;
  read(name: string, wanted: Partial<S>): Probe<S>;
  /** Undefined when the node is as wanted. With `isUndoing`, the values are those from before provision came. */
  change(name: string, live: S, wanted: Partial<S>, isUndoing: boolean): Difference | undefined;
}

export type SettingMemo = { name: string; wanted: State; original: State };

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
    wish: JSON.stringify(wanted),
    ...relationsOf(relations),
    look: (memo) =>
      mapProbe(setting.read(name, wanted), (live) => {
        const difference = setting.change(name, live, wanted, isUndoing);
        // What comes or goes as a whole is remembered as a whole.
        const isWhole = 'type' in wanted && wanted.type !== live.type;
        const original = { ...pick(live, (key) => isWhole || key in wanted), ...(memo as SettingMemo)?.original };
        return difference && { ...difference, memo: { name, wanted, original } };
      }),
  };
}

export function removeSetting(setting: Setting, { name, original }: SettingMemo): Probe<Difference> {
  return mapProbe(
    setting.read(name, original),
    (live) =>
      setting.change(name, live, original, true) ?? { action: 'keep', summary: 'already as before', operations: [] },
  );
}

export function reviveSetting(
  setting: Setting,
  { name, wanted }: SettingMemo,
  today: SettingMemo | undefined,
  relations: Relations,
): Resource {
  return settingResource(setting, name, { ...today?.original, ...wanted }, relations, true);
}

function pick(state: Partial<State>, isKept: (key: string) => boolean): State {
  return Object.fromEntries(Object.entries(state).filter(([key]) => isKept(key)));
}

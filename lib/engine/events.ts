/** A run is a series of activities, one after another; in each, some nodes do one thing. */
export type RunEvent =
  | { type: 'activity-started'; title: string; nodes: string[]; changesNodes: boolean }
  | { type: 'node-finished'; node: string; ok: boolean; detail?: string }
  | { type: 'activity-finished'; ok: boolean };

export type Emit = (event: RunEvent) => void;

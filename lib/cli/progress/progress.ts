import type { Emit } from '../../engine/events.ts';

export interface Progress {
  emit: Emit;
  /** Resolves when everything emitted so far is drawn, and the screen is free. */
  flush: () => Promise<void>;
}

import type { Emit } from '../../engine/events.ts';
import { paint, print } from '../output.ts';
import { listNames } from '../views/words.ts';

export interface Progress {
  emit: Emit;
  /** Resolves when everything emitted so far is drawn, and the screen is free. */
  flush: () => Promise<void>;
}

/** Lines for logs and pipes. Reading the nodes prints nothing, so a plan is all that `plan` prints. */
export function plainProgress(): Progress {
  let isShown = false;
  return {
    emit(event) {
      if (event.type === 'activity-started') {
        isShown = event.changesNodes || event.nodes.length === 0;
        if (isShown) print([paint('bold', [event.title, event.nodes.length > 0 ? `: ${listNames(event.nodes)}` : ''])]);
      } else if (event.type === 'node-finished' && isShown) {
        const outcome = event.ok ? paint('green', 'ok') : paint('red', 'failed');
        print([[`  ${event.node} `, outcome, event.detail ? `: ${event.detail}` : '']]);
      }
    },
    flush: async () => {},
  };
}

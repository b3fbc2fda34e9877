/**
 * A node's changeset changes attributes, then files, then installs packages, then runs scripts. Steps share a changeset, and so
 * are undone together, as long as that order is the playbook's and none of them needs a look at what another has done.
 */
export const SLOT = { attributes: 0, files: 1, installs: 2, scripts: 3 };

export interface Placement {
  slot: number;
  /** It must see the effect of all earlier steps. */
  opens?: boolean;
  /** Later steps must see its effect, unless they close with the same word or are blind. */
  closes?: string;
  /** What it does depends on nothing that an earlier step changes. */
  isBlind?: boolean;
  /** Nothing can follow it in the same changeset. */
  isLast?: boolean;
}

/** Returns the function that gives each step in changeset its stage. */
export function stager(): (placement: Placement, position: number) => number {
  let stage = 0;
  let previous: Placement | undefined;
  let closedBy: string | undefined;
  return (placement, position) => {
    const { slot, opens, closes, isBlind } = placement;
    const mustLook = closedBy !== undefined && closedBy !== closes && !isBlind;
    if (previous && (opens || mustLook || previous.isLast || slot < previous.slot)) {
      // Counted by position, so that nodes which skip different steps still take the others in the same phases.
      stage = Math.max(stage + 1, position * STAGES_PER_STEP);
      closedBy = undefined;
    }
    closedBy = closes ?? closedBy;
    previous = placement;
    return stage;
  };
}

const STAGES_PER_STEP = 64;

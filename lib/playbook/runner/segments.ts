import type { Position } from '../../engine/model.ts';
import { type Placement, SLOT } from '../modules/module.ts';
import type { EvaluatedStep } from './model.ts';

/**
 * Returns the function that gives each of a group's steps, in order, the position of its segment. `collides` tells whether
 * the step claims something that the segment at a position claims already.
 */
export function segmenter(place: number): (step: EvaluatedStep, collides: (position: Position) => boolean) => Position {
  let position: [number, number, number] = [place, 0, 0];
  let previous: Placement | undefined;
  let previousIndex: number | undefined;
  let closedBy: string | undefined;
  return ({ placement, index, waitsForOthers }, collides) => {
    const { slot, opens, closes, isBlind } = placement;
    const mustLook = closedBy !== undefined && closedBy !== closes && !isBlind;
    const mustWait = waitsForOthers && slot === SLOT.scripts && index !== previousIndex;
    if (
      mustWait ||
      (previous && (opens || mustLook || previous.isLast || slot < previous.slot || collides(position)))
    ) {
      // By the step's index, so that nodes which skip different steps still take the others in the same phases.
      position = [place, index, index === position[1] ? position[2] + 1 : 0];
      closedBy = undefined;
    }
    closedBy = closes ?? closedBy;
    [previous, previousIndex] = [placement, index];
    return position;
  };
}

import { type Entry, InputError, type SourcePlay, type Task, uniqueBy } from '../../task-api.ts';
import { describeRow, type Row, type Surroundings } from './describe.ts';
import { system } from '../template/facts.ts';
import { checkNotify, parseHandlers } from '../read/handlers.ts';
import { rebootOrder, rebootPeers } from '../modules/reboot.ts';
import { parseStep } from '../read/step.ts';
import { rehearse } from './precheck.ts';
import { missingUnitsFact } from './missing-units.ts';
import { providedWarningsFact } from './virtual-packages.ts';

export interface StepCompiler {
  /** The play's tasks as they are, and each row of steps between them as one task. */
  compile(play: SourcePlay, isWanted: (entry: Entry) => boolean): (Entry | Task)[];
  /** Tries all steps on all their nodes, as far as that needs no facts, and throws all that is wrong. */
  rehearse(): void;
}

export function stepCompiler(surroundings: Surroundings): StepCompiler {
  const rows: Row[] = [];
  const sources = new Map<string, unknown>();
  return {
    compile(play, isWanted) {
      const handlers = parseHandlers(play);
      const parts: (Entry | Row)[] = [];
      for (const entry of play.entries) {
        const step = entry.task ? undefined : parseStep(entry, play.playbook.findings);
        if (entry.task) parts.push(entry);
        if (step) checkNotify(step, handlers, play);
        if (!step || !isWanted(step)) continue;
        if (rows.length === 0 || parts.at(-1) !== rows.at(-1)) {
          rows.push({
            ...surroundings,
            play,
            sources,
            handlers,
            name: `steps ${rows.length + 1}`,
            steps: [],
            secretsUsed: new Set(),
            unwanted: new Set(),
          });
          parts.push(rows.at(-1) as Row);
        }
        rows.at(-1)?.steps.push(step);
      }
      return parts.map((part) => ('steps' in part ? taskOf(part) : part));
    },
    rehearse() {
      const problems = uniqueBy(rows.flatMap(rehearse), ({ place = '' }) => place);
      if (problems.length > 0) throw new InputError(...problems);
    },
  };
}

function taskOf(row: Row): Task {
  const reboots = row.steps.filter(({ kind }) => kind.name === 'reboot');
  const units = missingUnitsFact(row);
  return {
    name: row.name,
    summary: row.play.name,
    playbook: row.play.playbook.name,
    keepsOrder: true,
    read: () => ({}),
    secrets: () => [...row.secretsUsed],
    facts: () => [system, units ?? [], providedWarningsFact(row) ?? []].flat(),
    describe(context) {
      const provided = providedWarningsFact(row);
      return {
        ...describeRow(row, context),
        warnings: [
          ...(units ? context.fact(units) : []).map((unit) => `a handler names ${unit}, but there is no such unit`),
          ...((provided && context.factOf(context.node, provided)) ?? []),
        ],
      };
    },
    ...(reboots.length > 0 && {
      peers: () => rebootPeers(reboots, row.inventory),
      rollout: () => [rebootOrder(row.inventory)],
    }),
  };
}

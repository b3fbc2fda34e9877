// What `wait-for` and `assert` share.
import { mapProbe } from '../../remote/probe.ts';
import { statusWithin } from '../../resources/condition.ts';
import type { Difference, Resource } from '../../resources/resource.ts';
import { type Built, type ModuleContext, SLOT } from './module.ts';

export const placement = { slot: SLOT.scripts, isBlind: true };
const LOOK_SECONDS = 10;

interface Check extends Pick<Difference, 'action' | 'unmet'> {
  name: string;
  test: string;
  script: string;
  timeoutSeconds?: number;
  remedy?: string;
}

// It is part of the transaction before it, so that its failure undoes that.
export function check({ playbook }: ModuleContext, { action, name, test, unmet, ...step }: Check): Built {
  const operations = [{ type: 'step' as const, label: `${action} ${name}`, ...step }];
  const resource: Resource = {
    kind: 'command',
    id: `command:${playbook.name}:${action} ${name}`,
    name,
    look: () =>
      mapProbe(statusWithin(test, LOOK_SECONDS), (status) =>
        status === 0 ? { action, operations, onlyAfterChanges: true } : { action, operations, unmet },
      ),
  };
  return { resources: [resource], placement };
}

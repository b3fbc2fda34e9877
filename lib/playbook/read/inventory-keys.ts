import type { Node } from '../../inventory/inventory.ts';
import type { ReadContext, SectionReader } from '../../inventory/load.ts';
import type { CoreData } from '../../inventory/schema.ts';
import type { Secret } from '../../inventory/secrets.ts';
import { findPlaybook } from './shipped.ts';
import { mergeVariables, type Variables, variablesAt } from './variables.ts';

/** What the inventory says about playbooks. */
export interface PlaybookKeys {
  playbook: string | undefined;
  secrets: Map<string, Secret>;
  variablesOf: (node: Node) => Variables;
  /** For the tasks that come to light only after the inventory was read. */
  context: ReadContext;
}

export const playbookKeys = {
  name: 'playbook keys',
  read(context): PlaybookKeys {
    const { playbook, vars, roleVars = {}, secretVars = {}, nodes } = context.sections as Partial<CoreData>;
    return {
      playbook: playbook === undefined ? undefined : findPlaybook(playbook, context.resolvePath(playbook)),
      secrets: new Map(
        Object.entries(secretVars).map(([name, source]) => [name, context.secret(['secretVars', name], source)]),
      ),
      variablesOf: ({ roles, index }) =>
        mergeVariables(
          variablesAt(context, ['vars'], vars),
          ...roles.map((role) => variablesAt(context, ['roleVars', role], roleVars[role])),
          variablesAt(context, ['nodes', index, 'vars'], nodes?.[index]?.vars),
        ),
      context,
    };
  },
} satisfies SectionReader;

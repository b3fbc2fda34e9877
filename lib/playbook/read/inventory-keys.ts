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
  /** The node's own over those of its groups. */
  variablesOf: (node: Node) => Variables;
  /** `vars` */
  commonVariables: Variables;
  /** `roleVars`, and the variables of its groups over them. */
  groupVariablesOf: (node: Node) => Variables;
  nodeVariablesOf: (node: Node) => Variables;
  /** For the tasks that come to light only after the inventory was read. */
  context: ReadContext;
}

export const playbookKeys = {
  name: 'playbook keys',
  read(context): PlaybookKeys {
    const {
      playbook,
      vars,
      roleVars = {},
      groups = {},
      secretVars = {},
      nodes,
    } = context.sections as Partial<CoreData>;
    const commonVariables = variablesAt(context, ['vars'], vars);
    const groupVariablesOf = (node: Node): Variables =>
      mergeVariables(
        ...node.roles.map((role) => variablesAt(context, ['roleVars', role], roleVars[role])),
        ...(node.groups ?? []).map((name) => variablesAt(context, ['groups', name, 'vars'], groups[name]?.vars)),
      );
    const nodeVariablesOf = ({ index }: Node): Variables =>
      variablesAt(context, ['nodes', index, 'vars'], nodes?.[index]?.vars);
    return {
      playbook:
        playbook === undefined ? undefined : findPlaybook(playbook, context.resolvePath(playbook, ['playbook'])),
      secrets: new Map(
        Object.entries(secretVars).map(([name, source]) => [name, context.secret(['secretVars', name], source)]),
      ),
      variablesOf: (node) => mergeVariables(commonVariables, groupVariablesOf(node), nodeVariablesOf(node)),
      commonVariables,
      groupVariablesOf,
      nodeVariablesOf,
      context,
    };
  },
} satisfies SectionReader;

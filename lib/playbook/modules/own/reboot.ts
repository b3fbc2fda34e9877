import { flag, integer } from '../../../document/fields.ts';
import { readLines } from '../../../document/text-file.ts';
import type { RolloutGroup } from '../../../engine/rollout/groups.ts';
import type { Node } from '../../../inventory/inventory.ts';
import { evaluateSelector } from '../../../inventory/select.ts';
import { allProbes, known, mapProbe } from '../../../remote/probe.ts';
import { boundedTest } from '../../../resources/condition.ts';
import { AFTER_HOOK, type Difference, type Hook } from '../../../resources/resource.ts';
import { commandScript } from '../command.ts';
import { placeOfHooks } from '../hooks.ts';
import { defineModule, type Site, SLOT } from '../module.ts';
import { matching, oneLine, script, seconds } from '../params.ts';
import { isRebootRequired } from '../reboot-required.ts';

export const reboot = defineModule({
  name: 'reboot',
  params: {
    only_if: script,
    only_if_required: flag(),
    source: oneLine,
    before: script,
    after: script,
    delegate_to: matching(/\S/, 'localhost or a selector'),
    hooks: flag(),
    hook_timeout: seconds,
    drain: flag(),
    drain_timeout: integer(0, 86_400),
    reboot_timeout: seconds,
  },
  build(values, context) {
    const { only_if, only_if_required, source, before, after, hooks = true, hook_timeout = 600, drain = true } = values;
    const { drain_timeout = 60, reboot_timeout = 600 } = values;
    const { node, inventory, facts, refuse } = context;
    const hasPodRole = node.roles.includes('worker') || node.roles.includes('control-plane');
    if (hooks && !(before && after) && (hasPodRole || facts()?.runs_kubelet)) {
      refuse(
        undefined,
        `${node.name} is a Kubernetes node, and nothing moves its pods before the reboot`,
        'Give `before` and `after`, as the shipped rolling-reboot.yaml does with kubectl, or say `hooks: false`.',
      );
    }
    const place = placeOfHooks(values.delegate_to, node, inventory.nodes, (message, remedy) =>
      refuse('delegate_to', message, remedy),
    );
    const functions = source ? `${context.source('source', source, 'files', readLines)}\n` : '';
    const hook = (label: string, own: string | undefined): Hook['before'] => {
      if (!own || !hooks) return undefined;
      const cmd = `${functions}${own}`;
      return { label, script: place.on === 'controller' ? `set -e\n${cmd}` : commandScript({ cmd }, context) };
    };
    const ofDrain = drain ? context.drain.hooks(node, inventory, drain_timeout, reboot_timeout + 2 * hook_timeout) : [];
    const around: Hook[] = [
      ...ofDrain.filter(({ isLast }) => !isLast),
      {
        ...place,
        before: hook('the before hook', before),
        after: hook(AFTER_HOOK, after),
        timeoutSeconds: hook_timeout,
      },
      ...ofDrain.filter(({ isLast }) => isLast),
    ];
    const labels = around.flatMap((one) => one.before?.label ?? []);
    const remarks = [
      ...(only_if || only_if_required ? [] : ['always runs']),
      ...(labels.length > 0 ? [`first: ${labels.join(', ')}`] : []),
    ];
    const difference: Difference = {
      action: 'reboot',
      summary: remarks.join('; ') || undefined,
      opaque: true,
      disruptive: true,
      operations: [{ type: 'reboot', timeoutSeconds: reboot_timeout, around }],
    };
    const test = only_if ? commandScript({ cmd: only_if }, context) : 'true';
    const conditions = allProbes([boundedTest(test, 'the reboot'), only_if_required ? isRebootRequired : known(true)]);
    const look = mapProbe(conditions, (answers) => (answers.every(Boolean) ? difference : undefined));
    return {
      resources: [
        {
          kind: 'command',
          id: 'reboot',
          name: 'the node',
          intent: JSON.stringify([test, difference, ...(only_if_required ? ['required'] : [])]),
          guard: 'script',
          interrupts: true,
          irreversible: true,
          look: () => look,
        },
      ],
      placement: { slot: SLOT.scripts, opens: true, isLast: true },
    };
  },
  peers: rebootPeers,
  rollout: rebootOrder,
});

/** The nodes on which the step's hooks may run. Where a template decides, any node may be meant. */
function rebootPeers({ delegate_to: typed }: Record<string, unknown>, { inventory, drain }: Site): Node[] {
  const delegates =
    typeof typed === 'string' ? evaluateSelector(typed.includes('{{') ? 'all' : typed, inventory.nodes).nodes : [];
  return [...drain.peers(inventory), ...delegates];
}

/** A node's hooks run on balancers and control planes, so those must not be rebooting at the same time. */
function rebootOrder({ inventory: { nodes } }: Site): RolloutGroup {
  const rankOf = ({ roles }: Node): number =>
    roles.includes('balancer') ? 2 : roles.includes('control-plane') ? 0 : 1;
  return {
    name: 'reboots',
    members: nodes,
    width: Infinity,
    skipUnreachable: true,
    ranks: Object.fromEntries(nodes.map((node) => [node.name, rankOf(node)])),
  };
}

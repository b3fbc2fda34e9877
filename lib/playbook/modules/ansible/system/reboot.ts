import { integer } from '../../../../document/fields.ts';
import { mapProbe } from '../../../../remote/probe.ts';
import { commandLine } from '../../../../remote/quote.ts';
import type { Difference, Hook } from '../../../../resources/resource.ts';
import { type Built, defineModule } from '../../module.ts';
import { reboot as drainedReboot } from '../../own/reboot.ts';
import { anyText, noEffect, script, seconds, type Values } from '../../params.ts';

const delay = integer(-86_400, 86_400);

const params = {
  reboot_timeout: seconds,
  pre_reboot_delay: delay,
  post_reboot_delay: delay,
  test_command: script,
  msg: anyText,
  connect_timeout: noEffect('Each attempt to log in has the usual time.'),
  boot_time_command: noEffect("The kernel's boot id always tells whether the node has rebooted."),
  search_paths: noEffect('systemd does the reboot.'),
};

export const reboot = defineModule({
  name: 'reboot',
  summary: "Takes the node out of the balancers' traffic, reboots it, and waits until it is back.",
  differences: [
    'Nodes reboot in the waves of their rollout groups and not all at once, so that the cluster stays up.',
    '`reboot_command` is not supported and the result has no `elapsed`, since the engine itself does the reboot.',
  ],
  params,
  build(values, context) {
    const { reboot_timeout = 600 } = values;
    const { node, facts } = context;
    const built = drainedReboot.build({ hooks: false, reboot_timeout } as never, context) as Built;
    const hook = hookOf(values, node.name, reboot_timeout);
    const withHook = (found: Difference): Difference => ({
      ...found,
      operations: found.operations.map((one) =>
        one.type === 'reboot' ? { ...one, around: [...one.around, hook] } : one,
      ),
    });
    const runsPods = node.roles.includes('worker') || node.roles.includes('control-plane') || facts()?.runs_kubelet;
    return {
      ...built,
      resources: built.resources.map((resource) => ({
        ...resource,
        intent: JSON.stringify([resource.intent, hook]),
        look: (record) => mapProbe(resource.look(record), (found) => found && withHook(found)),
      })),
      warnings: runsPods
        ? [
            "this reboots a Kubernetes node, and does not move its pods first. Drain it in an earlier step, or in a rollout group's `before`",
          ]
        : [],
      result: () => ({ rebooted: true }),
    };
  },
  peers: (_typed, site) => site.drain.peers(site.inventory),
  rollout: drainedReboot.rollout?.bind(drainedReboot),
});

/** As the last hook, it is the first after the reboot: traffic comes back only once the test has passed. */
function hookOf(values: Values<typeof params>, node: string, timeout: number): Hook {
  const { msg, test_command, pre_reboot_delay = 0, post_reboot_delay = 0 } = values;
  // Ansible hands the first delay to shutdown, which counts whole minutes.
  const [first, last] = [Math.floor(Math.max(pre_reboot_delay, 0) / 60) * 60, Math.max(post_reboot_delay, 0)];
  const before = [...(msg ? [`${commandLine('wall', '--', msg)} || true`] : []), ...(first ? [`sleep ${first}`] : [])];
  const after = [
    ...(last ? [`sleep ${last}`] : []),
    ...(test_command ? [`until ${commandLine('sh', '-c', test_command)}; do sleep 1; done`] : []),
  ];
  const part = (label: string, lines: string[]): Hook['before'] =>
    lines.length > 0 ? { label, script: lines.join('\n') } : undefined;
  return {
    on: [node],
    before: part('the notice of the reboot', before),
    after: part('the wait after the reboot', after),
    timeoutSeconds: timeout + first + last,
    isLast: true,
  };
}

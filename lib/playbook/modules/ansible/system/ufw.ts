import { choice, flag, integer } from '../../../../document/fields.ts';
import { probe } from '../../../../remote/probe.ts';
import { commandLine } from '../../../../remote/quote.ts';
import { oneStep } from '../../../../resources/one-step.ts';
import type { Difference, Resource } from '../../../../resources/resource.ts';
import { undoable } from '../../../../resources/undoable.ts';
import { defineModule, type ModuleContext, SLOT } from '../../module.ts';
import { alias, matching, oneLine, type Values } from '../../params.ts';
import { withProgram } from './missing-program.ts';
import { IN_WAVES, ufwRule } from './ufw-rule.ts';

const word = matching(/^[^\s\0]*$/, 'one word');
const CHAINS: Record<string, string> = { incoming: 'INPUT', outgoing: 'OUTPUT', routed: 'FORWARD' };
const POLICIES: Record<string, string> = { ACCEPT: 'allow', DROP: 'deny', REJECT: 'reject' };

const params = {
  state: choice(['enabled', 'disabled', 'reloaded', 'reset']),
  default: alias(choice(['allow', 'deny', 'reject']), 'policy'),
  logging: choice(['on', 'off', 'low', 'medium', 'high', 'full'], { aliases: { true: 'on', false: 'off' } }),
  direction: choice(['in', 'incoming', 'out', 'outgoing', 'routed']),
  rule: choice(['allow', 'deny', 'limit', 'reject']),
  delete: flag(),
  route: flag(),
  log: flag(),
  insert: integer(-65_535, 65_535),
  insert_relative_to: choice(['zero', 'first-ipv4', 'last-ipv4', 'first-ipv6', 'last-ipv6']),
  interface: alias(word, 'if'),
  interface_in: alias(word, 'if_in'),
  interface_out: alias(word, 'if_out'),
  from_ip: alias(word, 'from', 'src'),
  from_port: word,
  to_ip: alias(word, 'dest', 'to'),
  to_port: alias(word, 'port'),
  proto: alias(choice(['any', 'tcp', 'udp', 'ipv6', 'esp', 'ah', 'gre', 'igmp', 'vrrp']), 'protocol'),
  name: alias(oneLine, 'app'),
  comment: oneLine,
};

type Given = Values<typeof params>;

export const ufw = defineModule({
  name: 'ufw',
  collection: 'community.general',
  summary: "Sets ufw's rules, default policies and logging, and switches it on or off.",
  differences: [
    'A step that also enables ufw does so last, so that its own rule is in force from the start.',
    'A new policy or level of logging is a change even while ufw is off, since its files change.',
    'A rollback puts a deleted rule back at the end of the list, and does not take back a reset or a rule that replaced another.',
  ],
  params,
  build(values, context) {
    const { state, default: policy, logging, rule, direction = 'incoming' } = values;
    if (!(state ?? policy ?? logging ?? rule))
      context.refuse(undefined, 'this sets nothing', 'Add `rule`, `default`, `logging` or `state`.');
    if (policy && !CHAINS[direction]) context.refuse('direction', 'expected incoming, outgoing or routed');
    const resources = [
      ...(policy ? [defaultPolicy(policy, direction)] : []),
      ...(rule ? [ruleOf(rule, values, context)] : []),
      ...(logging ? [loggingLevel(logging)] : []),
    ];
    const switching = state ? [firewallState(state)] : [];
    return {
      resources: state === 'reset' ? [...switching, ...resources] : [...resources, ...switching],
      // A position counts the rules that earlier steps have added.
      placement: {
        slot: SLOT.scripts,
        opens: values.insert !== undefined,
        closes: state === 'reset' ? 'reset' : undefined,
      },
      afterwards: probe('LC_ALL=C ufw status verbose 2>&1 || true', (output) => ({ msg: output.trimEnd() })),
    };
  },
});

function ruleOf(rule: string, values: Given, { refuse }: ModuleContext): Resource {
  const {
    direction,
    route = false,
    insert: at,
    insert_relative_to: from = 'zero',
    from_ip = 'any',
    to_ip = 'any',
  } = values;
  if (direction && direction !== 'in' && direction !== 'out') refuse('direction', 'expected in or out for a rule');
  if (values.interface && !direction) refuse('interface', 'this needs a "direction"', 'Add one.');
  if (values.interface_in && values.interface_out && !route)
    refuse('interface_out', 'only a rule for routing has two interfaces', 'Add `route: true`.');
  const given = (lead: string, value: string | undefined): string[] => (value ? [...lead.split(' '), value] : []);
  const words = [
    rule,
    ...(direction ? [direction] : []),
    ...given('on', values.interface),
    ...given('in on', values.interface_in),
    ...given('out on', values.interface_out),
    ...(values.log ? ['log'] : []),
    ...given('from', from_ip),
    ...given('port', values.from_port),
    ...given('to', to_ip),
    ...given('port', values.to_port),
    ...given('proto', values.proto),
    ...given('app', values.name),
    ...given('comment', values.comment),
  ];
  return ufwRule({
    words,
    isRoute: route,
    isDeleted: values.delete === true,
    insert: at === undefined ? undefined : { at, from },
  });
}

function defaultPolicy(wanted: string, direction: string): Resource {
  const set = (policy: string): string => commandLine('ufw', 'default', policy, direction);
  return setting(`default ${direction}`, wanted, (valueOf) => {
    const live = POLICIES[valueOf(`DEFAULT_${CHAINS[direction]}_POLICY`)] ?? 'deny';
    if (live === wanted) return undefined;
    return {
      ...oneStep('set', "ufw's policy", { script: set(wanted), undo: set(live) }, `${live} to ${wanted}`),
      ...IN_WAVES,
    };
  });
}

function loggingLevel(wanted: string): Resource {
  const set = (level: string): string => commandLine('ufw', 'logging', level);
  return setting('logging', wanted, (valueOf) => {
    const live = valueOf('LOGLEVEL') || 'off';
    if (live === wanted || (wanted === 'on' && live !== 'off')) return undefined;
    return oneStep('set', "ufw's logging", { script: set(wanted), undo: set(live) }, `${live} to ${wanted}`);
  });
}

function firewallState(wanted: NonNullable<Given['state']>): Resource {
  const ufwTo = (verb: string): string => commandLine('ufw', '--force', verb);
  if (wanted === 'reloaded' || wanted === 'reset') {
    const verb = wanted === 'reset' ? wanted : 'reload';
    const always = { ...oneStep(verb, 'ufw', { script: ufwTo(verb) }, 'always'), ...IN_WAVES };
    const difference = verb === 'reset' ? { ...always, irreversible: true, opaque: true } : always;
    return { ...setting(verb, wanted, () => difference), shared: false };
  }
  const compare = (valueOf: (key: string) => string): Difference | undefined => {
    const [isActive, atBoot] = [valueOf('Status') === 'active', valueOf('ENABLED') === 'yes'];
    const [verb, opposite] = wanted === 'enabled' ? ['enable', 'disable'] : ['disable', 'enable'];
    if (isActive === atBoot && isActive === (wanted === 'enabled')) return undefined;
    return { ...oneStep(verb, 'ufw', { script: ufwTo(verb), undo: ufwTo(opposite) }), ...IN_WAVES };
  };
  return setting('firewall', wanted, compare, 'ufw status');
}

function setting(
  subject: string,
  wanted: string,
  compare: (valueOf: (key: string) => string) => Difference | undefined,
  more = '',
): Resource {
  const look = withProgram(['ufw', 'ufw'], `cat /etc/default/ufw /etc/ufw/ufw.conf\n${more}`, (output) =>
    compare((key) => new RegExp(`^${key}(?:=|: )"?(\\w*)`, 'm').exec(output)?.[1] ?? ''),
  );
  const name = `ufw ${subject}`;
  return undoable({ id: name, name, request: { wanted }, watches: ['/etc/ufw', '/etc/default/ufw'], look: () => look });
}

// The operator's own Keepalived lines. `keepalived -t` judges them; this refuses only what it would let pass, and
// what would make hosts disagree or blind provision.
import { field, type Path, type ReadContext, type Static, subsection, type Vip } from '../../lib/task-api.ts';
import { parseStatements, tokensOf } from './live-config.ts';

const { list, text } = field;

const rawLines = (description: string): ReturnType<typeof list<ReturnType<typeof text>>> =>
  list(text(), { blankIsAbsent: true, description });

const rawSchema = subsection('Keepalived lines, copied unchanged.', {
  global: rawLines('Lines for `global_defs`.'),
  instance: rawLines('Lines for the `vrrp_instance` of every VIP.'),
  sections: text({ description: 'Whole blocks, such as a `vrrp_script`. They precede the instances.' }),
});
export const sections = { keepalived: subsection('For all hosts of a VIP.', { raw: rawSchema }) };
export type Raw = Static<typeof rawSchema>;

type Refusals = [keywords: string[], reason: string, remedy: string][];

const setBy = (key: string, ...keywords: string[]): Refusals[number] => [
  keywords,
  'is set by provision',
  `Use "${key}" under vrrpIps.`,
];
const DELETE = 'Delete this line.';
const SPLITS = 'changes how hosts hear each other, so two would hold the VIP while it is rolled out';
const IGNORED = 'cannot change at a reload, and Keepalived would keep its whole old configuration';

const REFUSED: Record<keyof Raw, Refusals> = {
  instance: [
    setBy('ip', 'virtual_ipaddress'),
    setBy('interface', 'interface'),
    setBy('routerId', 'virtual_router_id'),
    setBy('version', 'version'),
    setBy('priority', 'priority', 'state'),
    setBy('advertMilliseconds', 'advert_int'),
    setBy('password', 'authentication'),
    setBy('unicast', 'unicast_peer', 'unicast_src_ip', 'mcast_src_ip'),
    setBy('preempt', 'preempt', 'nopreempt'),
    [['use_vmac', 'use_ipvlan', 'mcast_dst_ip'], SPLITS, DELETE],
  ],
  global: [
    [['vrrp_mcast_group4', 'vrrp_mcast_group6'], SPLITS, DELETE],
    [['nftables', 'nftables_ipvs', 'tmp_config_directory', 'disable_local_igmp'], IGNORED, DELETE],
  ],
  sections: [[['net_namespace', 'net_namespace_ipvs', 'instance'], IGNORED, DELETE]],
};

export function checkRaw(context: ReadContext, raw: Raw, vips: Vip[]): void {
  for (const place of ['global', 'instance', 'sections'] as const)
    checkLines(context, ['keepalived', 'raw', place], textOf(raw[place]), REFUSED[place]);
  for (const { index, raw: own } of vips)
    checkLines(context, ['vrrpIps', index, 'raw', 'instance'], textOf(own?.instance), REFUSED.instance);
}

/** Whether something that provision does not know of may put one of these VIPs into the state FAULT. */
export function hasTrackers(raw: Raw, vips: Vip[]): boolean {
  const ofInstances = [raw.instance, ...vips.map((vip) => vip.raw?.instance)].flatMap(keywordsOf);
  return ofInstances.some((word) => word.startsWith('track_')) || keywordsOf(raw.sections).includes('vrrp_sync_group');
}

function checkLines(context: ReadContext, path: Path, lines: string, refusals: Refusals): void {
  let depth = 0;
  for (const token of tokensOf(lines)) {
    if (depth >= 0) depth += Number(token === '{') - Number(token === '}');
  }
  if (depth !== 0) {
    context.error(path, depth > 0 ? 'a "{" is never closed' : 'a "}" closes nothing', 'Make the braces pair up.');
    return;
  }
  for (const keyword of keywordsOf(lines)) {
    const [, reason, remedy] = refusals.find(([keywords]) => keywords.includes(keyword)) ?? [];
    if (reason) context.error(path, `${keyword} ${reason}`, remedy);
  }
  // shell/network.sh knows a VIP by this form.
  const [, lookalike] = /^[ \t]*([^\s#!]+\/\d+[ \t]+dev[ \t]+\S+)/m.exec(lines) ?? [];
  if (lookalike) {
    const remedy = 'Start a route with "to". List an address under vrrpIps, or leave out its "dev".';
    context.error(path, `provision would take "${lookalike}" for one of its VIPs`, remedy);
  }
}

function keywordsOf(lines: string | string[] | undefined): string[] {
  return parseStatements(textOf(lines)).map(({ words }) => words[0] ?? '');
}

function textOf(lines: string | string[] = []): string {
  return [lines].flat().join('\n');
}

import { familyOf, type Node, NodeError, type Vip } from '../../lib/task-api.ts';
import { type Lines, section } from '../haproxy/index.ts';
import type { Address } from './facts.ts';
import type { Instance, Parameters } from './parameters.ts';
import { CONFIG_HEADER, DRAINED_FILE, HAPROXY_DOWN_FILE, holdFile, OFFLINE_PREFIX, TRACKERS_MARK } from './paths.ts';
import { interfaceFor } from './placement.ts';
import type { Raw } from './raw.ts';
import type { Readiness } from './readiness.ts';
import { peersOf } from './transition.ts';
import { trackFileKeyword } from './versions.ts';

export interface RenderInput {
  node: Node;
  instances: Instance[];
  raw: Raw;
  hasTrackers: boolean;
  /** The node's own addresses, without VIPs. */
  addresses: Address[];
  live: Readiness['vips'];
  /** Where the check script is, if there is something to check. */
  checkScript: string | undefined;
  runsHaproxy: boolean;
  /** Keepalived's, where it may be an old one. */
  version?: string;
}

export const SECRET_PATTERNS = ['(?<=auth_pass[ \\t]).*'];

// Nothing is weighted: without pre-emption a lower priority moves no address, and only a fault does.
export function renderConfig(input: RenderInput): string {
  const { node, instances, raw, hasTrackers, addresses, checkScript, runsHaproxy, version } = input;
  const trackFile = (name: string, path: string): string =>
    braces(`${trackFileKeyword(version)} ${name}`, [`file ${path}`, 'weight 0']);
  // An overloaded machine can need over a second just to run the script. A hung HAProxy is found sooner, by hang.sh.
  const check = [`script ${checkScript}`, 'interval 1', 'timeout 3', 'fall 3', 'rise 1'];
  const blocks = [
    CONFIG_HEADER,
    braces('global_defs', [
      `router_id ${node.name}`,
      'enable_script_security',
      'script_user root',
      // Without it, an interface that comes late is a fatal error.
      'dynamic_interfaces',
      // For shell/network.sh: without that address the node reaches no server.
      addresses.some(({ address }) => address === node.address) && `# node address ${node.address}`,
      hasTrackers && TRACKERS_MARK,
      raw.global,
    ]),
    checkScript && braces('vrrp_script provision_check', check),
    trackFile('provision_drained', DRAINED_FILE),
    runsHaproxy && trackFile('provision_haproxy_down', HAPROXY_DOWN_FILE),
    // An instance can name only what precedes it.
    raw.sections?.trimEnd(),
    ...instances.flatMap(({ vip, parameters }) => [
      trackFile(`hold_${nameOf(vip)}`, holdFile(vip.ip)),
      trackFile(`offline_${nameOf(vip)}`, `${OFFLINE_PREFIX}${vip.ip}`),
      braces(`vrrp_instance vip_${nameOf(vip)}`, instanceLines(vip, parameters, input)),
    ]),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function instanceLines(vip: Vip, parameters: Parameters, input: RenderInput): Lines {
  const { node, raw, addresses, live, checkScript, runsHaproxy } = input;
  const { routerId, version, advertMilliseconds, password } = parameters;
  const host = vip.hosts.find((candidate) => candidate.node === node);
  const peers = peersOf(node, vip, parameters);
  const own = addresses.find(({ address }) => address === node.address)?.interface;
  const device = interfaceFor(vip, node, addresses, live[vip.ip]?.interface);
  // Unicast adverts go between the nodes' addresses, which may be on another network than the VIP.
  const advertising = peers.length > 0 ? own : device;
  if (device === undefined || advertising === undefined) {
    throw new NodeError(`no interface has the node's address ${node.address}`, {
      remedy: '"address" must be one of the node\'s own; ssh.host may be another. The node needs the program ip.',
    });
  }
  return [
    'state BACKUP',
    !vip.preempt && 'nopreempt',
    `interface ${advertising}`,
    `virtual_router_id ${routerId}`,
    `version ${version}`,
    `priority ${host?.priority}`,
    `advert_int ${advertMilliseconds / 1000}`,
    password !== undefined && braces('authentication', ['auth_type PASS', `auth_pass ${password}`]),
    peers.length > 0 && [`unicast_src_ip ${node.address}`, braces('unicast_peer', peers)],
    braces('virtual_ipaddress', [`${vip.ip}/${familyOf(vip.ip) === 4 ? 32 : 128} dev ${device}`]),
    checkScript && braces('track_script', ['provision_check']),
    braces('track_file', [
      'provision_drained',
      runsHaproxy && 'provision_haproxy_down',
      `hold_${nameOf(vip)}`,
      `offline_${nameOf(vip)}`,
    ]),
    raw.instance,
    vip.raw?.instance,
  ];
}

function braces(heading: string, lines: Lines): string {
  return `${section(`${heading} {`, lines)}}`;
}

function nameOf({ ip }: Vip): string {
  return ip.replaceAll(/[.:]/g, '_');
}

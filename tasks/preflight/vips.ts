import {
  attempt,
  type Finding,
  failed,
  familyOf,
  type Node,
  passed,
  skipped,
  uniqueBy,
  type Vip,
} from '../../lib/task-api.ts';
import { API_PORT } from '../haproxy/index.ts';
import { hostsOf, IPVS_INTERFACE, interfaceFor, resolveParameters, vrrp } from '../keepalived/index.ts';
import { connect, REFUSED } from './connect.ts';
import { type Link, pairUp } from './links.ts';
import { type Ask, type NodeFinding, namesOf, type Survey } from './survey.ts';

const GROUPS = { 4: '224.0.0.18', 6: 'ff02::12' };
// A machine on the same network answers at once.
const ANSWER_SECONDS = 1;

/** Judges who has each VIP, and gives the ways that its adverts take. */
export async function checkVips(survey: Survey, ask: Ask): Promise<{ findings: NodeFinding[]; links: Link[] }> {
  const vips = (survey.inventory.vips ?? []).filter(({ hosts }) => hosts.some(({ node }) => survey.selected.has(node)));
  const states = await ask(hostsOf(vips), () => vrrp.probe);
  const instances = resolveParameters(
    vips.map((vip) => ({ ...vip, password: undefined })),
    (node) => states.get(node),
    () => '',
  );
  const askerOf = (vip: Vip): Node | undefined =>
    hostsOf([vip]).find((node) => survey.selected.has(node) && states.has(node));
  // While Keepalived runs, an address may be on its way from one host to another.
  const free = vips.filter(
    (vip) => holdersOf(vip, survey).length === 0 && hostsOf([vip]).every((node) => states.get(node)?.running === false),
  );
  const answers = await ask(hostsOf(free), (node) =>
    connect(
      free.filter((vip) => askerOf(vip) === node).map((vip) => ({ id: vip.index, address: vip.ip, port: API_PORT })),
      ANSWER_SECONDS,
    ),
  );
  const findings = vips.flatMap((vip) => {
    const node = askerOf(vip);
    return node ? { node, finding: judgeVip(vip, survey, answers.get(node)?.get(vip.index)) } : [];
  });
  const adverts = instances.map(({ vip, parameters }) => advertsOf(vip, parameters.unicast, survey));
  const links = adverts.flatMap((each) => each.links);
  return {
    findings: [...findings, ...adverts.flatMap((each) => each.findings)],
    links: uniqueBy(links, ({ from, to, over }) => `${from.name} ${to.name} ${JSON.stringify(over)}`),
  };
}

function holdersOf({ ip }: Vip, { machines }: Survey): Node[] {
  return [...machines].flatMap(([node, { addresses }]) =>
    addresses.some((each) => each.address === ip && each.interface !== IPVS_INTERFACE) ? node : [],
  );
}

function judgeVip(vip: Vip, survey: Survey, answer: string | undefined): Finding {
  const check = `VIP ${vip.ip}`;
  const holders = holdersOf(vip, survey);
  const strangers = holders.filter((node) => !hostsOf([vip]).includes(node));
  const choose = 'or choose another VIP.';
  if (strangers.length > 0)
    return failed(check, `it is an address of ${namesOf(strangers)}`, `Take it off that node, ${choose}`);
  if (holders.length > 1)
    return failed(
      check,
      `${namesOf(holders)} hold it at once`,
      'Let VRRP pass between them, and see `provision status`.',
    );
  if (holders.length === 1) return passed(check, `held by ${namesOf(holders)}`);
  if (answer === undefined)
    return skipped(check, 'no node holds it, and other machines were not asked; see `provision status`');
  if (answer !== 'open' && answer !== REFUSED) return passed(check, 'no other machine answers there');
  return failed(
    check,
    'a machine outside the inventory answers there',
    `Find it with \`ip neigh\` and move it, ${choose}`,
  );
}

function advertsOf(vip: Vip, isUnicast: boolean, { machines }: Survey): { links: Link[]; findings: NodeFinding[] } {
  const hosts = hostsOf([vip]).filter((node) => machines.has(node));
  const allow = 'Allow IP protocol 112 between these nodes. `provision apply` does so in ufw and firewalld.';
  if (isUnicast) {
    const over = { protocol: 'vrrp' } as const;
    return {
      links: pairUp(hosts, hosts).map((pair) => ({ ...pair, check: 'VRRP', over, remedy: allow })),
      findings: [],
    };
  }
  const group = GROUPS[familyOf(vip.ip)];
  const check = `VRRP to ${group}`;
  const indexOf = (node: Node): number => {
    const { addresses = [], interfaces = [] } = machines.get(node) ?? {};
    const own = addresses.filter(({ address }) => address !== vip.ip);
    const name = attempt(() => interfaceFor(vip, node, own));
    return interfaces.find((each) => each.name === name)?.index ?? 0;
  };
  const placed = hosts.filter(indexOf);
  const unplaced = skipped(check, `the interface for ${vip.ip} is not known; see \`provision plan\``);
  return {
    links: pairUp(placed, placed).map(({ from, to }) => ({
      check,
      from,
      to,
      over: { protocol: 'vrrp', multicast: { group, fromInterface: indexOf(from), toInterface: indexOf(to) } },
      remedy: `${allow} If the network passes no multicast, set "unicast: true" for the VIP.`,
    })),
    findings: hosts.filter((node) => !placed.includes(node)).map((node) => ({ node, finding: unplaced })),
  };
}

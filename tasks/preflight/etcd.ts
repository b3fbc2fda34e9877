import { attempt, type Finding, failed, passed, probe, shellScript, skipped, unique } from '../../lib/task-api.ts';
import { type Lines, readLines } from './lines.ts';
import { type Ask, isControlPlane, type NodeFinding, type Survey } from './survey.ts';

const MAX_QUOTA_PERCENT = 90;
const CHECK = 'etcd';
const SHRINK = 'Run `etcdctl compact` and `etcdctl defrag`, or raise --quota-backend-bytes';

interface MemberList {
  header?: { cluster_id?: string };
  members?: { name?: string }[];
}

const readEtcd = probe(shellScript('tasks/preflight/shell/read-etcd.sh'), readLines);

export async function checkEtcd({ inventory, selected }: Survey, ask: Ask): Promise<NodeFinding[]> {
  const nodes = inventory.nodes.filter((node) => isControlPlane(node) || node.roles.includes('etcd'));
  if (!nodes.some((node) => selected.has(node))) return [];
  const answers = await ask(nodes, () => readEtcd);
  const cluster = {
    // A node that could not be asked may well have one.
    members: nodes.filter((node) => !answers.has(node) || answers.get(node)?.first('found')).length,
    ids: unique([...answers.values()].flatMap((lines) => memberListOf(lines)?.header?.cluster_id ?? [])),
  };
  return [...answers]
    .filter(([node]) => selected.has(node))
    .flatMap(([node, lines]) => judgeEtcd(lines, cluster).map((finding) => ({ node, finding })));
}

export function judgeEtcd(lines: Lines, cluster: { members: number; ids: string[] }): Finding[] {
  if (!lines.first('found'))
    return [skipped(CHECK, 'the node has no member that kubeadm, k3s, RKE2 or k0s has set up')];
  if (!lines.first('status')) return [skipped(CHECK, 'the node has no curl')];
  const health = judgeHealth(lines);
  return health.status === 'ok' ? [health, judgeMembers(lines, cluster), judgeSize(lines)] : [health];
}

function judgeHealth(lines: Lines): Finding {
  const said = lines.first('health') ?? '';
  if (lines.first('status') !== '0') {
    // Without the time it took, the same failure reads the same on every node.
    const cause = said.replace(/^curl: \(\d+\) /, '').replace(/ after \d+ m(illisecond)?s| More details.*/, '');
    const remedy = "Start the member, and read its log. Check that the node's certificates for etcd have not expired.";
    return failed(CHECK, `the member does not answer: ${cause}`, remedy);
  }
  const { health, reason } = attempt(() => Object(JSON.parse(said)) as { health?: string; reason?: string }) ?? {};
  if (health === undefined) return skipped(CHECK, 'the member does not tell its health over HTTP');
  if (health === 'true') return passed(CHECK, 'the member is healthy, and has a quorum');
  const remedy = /NOSPACE/.test(reason ?? '')
    ? `${SHRINK}, and then run \`etcdctl alarm disarm\`.`
    : "Bring back the members that are down, open port 2380 between them, and read this member's log.";
  return failed(CHECK, `the member is not healthy${reason ? `: ${reason}` : ''}`, remedy);
}

function judgeMembers(lines: Lines, { members: expected, ids }: { members: number; ids: string[] }): Finding {
  const check = "etcd's members";
  const names = memberListOf(lines)?.members?.map(({ name }) => name ?? 'one that never started');
  if (!names) return skipped(check, 'the member does not list them over HTTP');
  const list = names.toSorted().join(', ');
  if (ids.length > 1) {
    const remedy = 'Keep one cluster. Reset the nodes of the other, and have them join it.';
    return failed(check, `the nodes form ${ids.length} clusters, and this one is of ${list}`, remedy);
  }
  if (names.length <= expected) return passed(check, `one cluster of ${names.length}`);
  const remedy =
    'One that is gone still counts for the quorum. Run `etcdctl member remove`, or add it to the inventory.';
  return failed(check, `it has ${names.length} (${list}), and the inventory's nodes have ${expected}`, remedy);
}

function judgeSize(lines: Lines): Finding {
  const check = "etcd's database";
  const size = Number(lines.first('etcd_mvcc_db_total_size_in_bytes'));
  const percent = Math.floor((100 * size) / Number(lines.first('etcd_server_quota_backend_bytes')));
  if (!Number.isFinite(percent)) return skipped(check, 'the member does not tell its size');
  if (percent < MAX_QUOTA_PERCENT) return passed(check, `below ${MAX_QUOTA_PERCENT}% of its quota`);
  return failed(check, `at ${percent}% of its quota, beyond which it takes no writes`, `${SHRINK}.`);
}

function memberListOf(lines: Lines): MemberList | undefined {
  return attempt(() => Object(JSON.parse(lines.first('members') ?? '')) as MemberList);
}

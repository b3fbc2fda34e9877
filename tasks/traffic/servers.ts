// A node as a server behind the balancers. shell/drain-server.sh decides and switches, for every kind of drain.
import { type Action, type Fact, liveFact, type Node, probe, shellScript } from '../../lib/task-api.ts';
import { ANSWERS, atRuntime, type Balancer, pathsOf, type Service, withDrains, withServers } from '../haproxy/index.ts';

export function isServer(node: Node, { frontends, wholeConfig, routing }: Balancer): boolean {
  return (
    routing?.servers.has(node) ||
    frontends.some(({ servers }) => servers.includes(node)) ||
    (wholeConfig ?? '').split('\n').some((line) => withDrains(line, [node.name]) !== line)
  );
}

/** A script that may call the functions of shell/drain-server.sh. */
export function withDrain(service: Service, node: Node, script: string): string {
  return withServers(service, afterDrainServer(service, node, script));
}

/** Sets the node's servers to what the list of drained nodes says. A guarded one spares the last healthy server. */
export function switchDrain(service: Service, node: Node, isGuarded = false): Action {
  const script = shellScript('tasks/traffic/shell/sync-drain.sh', pathsOf(service).drained, isGuarded ? 'guarded' : '');
  return atRuntime(service, `the traffic of ${node.name}`, afterDrainServer(service, node, script));
}

/** Why a balancer would refuse a guarded drain, or nothing. */
export function drainRefusal(service: Service, node: Node): Fact<string> {
  const script = withDrain(service, node, `${ANSWERS} && refuse_last_server ''; true`);
  return liveFact(
    'drain-refusal',
    probe(script, (output) => output.replace(/\.\n$/, '')),
  );
}

function afterDrainServer({ config }: Service, { name }: Node, script: string): string {
  return `${shellScript('tasks/traffic/shell/drain-server.sh', name, config)}\n${script}`;
}

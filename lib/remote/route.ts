import { NodeError } from '../errors.ts';
import { localUser } from './config/account.ts';
import type { SshConfig } from './config/reader.ts';
import { type Login, resolveLogin } from './login.ts';
import type { SshTarget } from './transport.ts';

/** The jump hosts in the order they are passed, and the machine behind them. */
export interface Route {
  hops: Login[];
  login: Login;
}

const MAX_HOPS = 8;

export async function findRoute(
  node: SshTarget,
  readConfig: (target: SshTarget) => Promise<SshConfig>,
): Promise<Route> {
  const login = resolveLogin(node, await readConfig(node));
  const { identityFile, knownHosts, hostKeyPolicy, transport } = node;
  const hops: Login[] = [];
  // The last hop of a chain is reached through the ones before it, and only the first follows its own ProxyJump.
  for (let chain = login.jump; chain !== undefined; chain = hops[0]?.jump) {
    if (hops.length === MAX_HOPS) {
      throw new NodeError('the jump hosts form a loop', {
        remedy: 'Give the first jump host "ProxyJump none" in ~/.ssh/config.',
      });
    }
    const earlier = chain.split(',').map((hop) => hop.trim());
    const hop = parseHop(earlier.pop() ?? '');
    const config = await readConfig(hop);
    // `ssh -G` gives the local user where nothing is set.
    const hasOwnUser = (config.get('user')?.[0] ?? localUser()) !== localUser();
    const user = hop.user ?? (node.jump !== undefined && !hasOwnUser ? node.user : undefined);
    const jump = earlier.join(',') || undefined;
    hops.unshift(
      resolveLogin({ ...hop, user, identityFile, knownHosts, hostKeyPolicy, transport, jump }, config, true),
    );
  }
  return { hops, login };
}

export function parseHop(text: string): SshTarget {
  const [, user, bracketed, plain, port] =
    /^(?:ssh:\/\/)?(?:(\S+)@)?(?:\[([\w:.%-]+)\]|(\w[\w.-]*))(?::(\d+))?$/.exec(text) ?? [];
  const host = bracketed ?? plain;
  if (host === undefined || (port !== undefined && (Number(port) < 1 || Number(port) > 65_535))) {
    throw new NodeError(`"${text}" is not a jump host`, {
      remedy: 'Write [user@]host[:port], with an IPv6 address in square brackets.',
    });
  }
  return { host, user, port: port === undefined ? undefined : Number(port) };
}

import { groupBy, type Problem } from '../../lib/task-api.ts';
import type { Lag } from '../haproxy/index.ts';

const MOST_NAMED = 5;

/**
 * Wrong servers are a problem, and so is a balancer that lags behind a peer, since a failover would change what clients
 * get. Anything else that all of them lack is only a warning: a new release of provision alone can cause that.
 */
export function judgeLag(
  balancers: { name: string; lag?: Lag }[],
  isSelected: (name: string) => boolean,
): { problems: Problem[]; warnings: string[] } {
  const current = balancers.filter(({ lag }) => lag?.isOutdated === false).map(({ name }) => name);
  const outdated = balancers.flatMap(({ name, lag }) => (lag?.isOutdated && isSelected(name) ? { name, ...lag } : []));
  const [problems, warnings]: [Problem[], string[]] = [[], []];
  for (const [servers, same] of groupBy(outdated, wrongServers)) {
    const names = same.map(({ name }) => name);
    const subject = `HAProxy's configuration on ${names.join(', ')}`;
    const command = `\`provision apply --hosts ${names.join()}\``;
    const fault = servers || (current.length > 0 && `differs from the inventory, unlike that on ${current.join(', ')}`);
    if (fault) problems.push({ message: `${subject} ${fault}`, remedy: `Run ${command}.` });
    else warnings.push(`${subject} differs from the inventory: run ${command}`);
  }
  return { problems, warnings };
}

function wrongServers({ missing, extra }: Lag): string {
  const named = (verb: string, names: string[]): string[] => {
    const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
    return names.length > 0 ? [`${verb} ${names.slice(0, MOST_NAMED).join(', ')}${more}`] : [];
  };
  return [...named('lacks', missing), ...named('still lists', extra)].join(', and ');
}

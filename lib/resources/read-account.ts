import { NodeError } from '../errors.ts';
import { allProbes, known, mapProbe, type Probe, probe } from '../remote/probe.ts';
import { shellScript } from '../remote/quote.ts';

export interface Group {
  name: string;
  gid: string;
  members: string[];
}

/** The fields of passwd and shadow, as text. Those of shadow are empty where they are not set. */
export type Account = Record<(typeof PASSWD | typeof SHADOW)[number], string>;

export interface Accounts {
  account: Account | undefined;
  hasHome: boolean;
  /** Those that were named, or all. */
  groups: Group[];
}

const PASSWD = ['name', 'inPasswd', 'uid', 'gid', 'comment', 'home', 'shell'] as const;
const SHADOW = ['name', 'hash', 'changedOn', 'min', 'max', 'warn', 'inactive', 'expires'] as const;

export function readAccount(
  name: string,
  { home = '', groups = [], listsGroups }: { home?: string; groups?: string[]; listsGroups?: boolean } = {},
): Probe<Accounts> {
  const own = probe(shellScript('lib/resources/shell/read-account.sh', name, home, ...groups), String);
  const listing = listsGroups ? probe('getent group || true', String) : known('');
  return mapProbe(allProbes([own, listing]), ([output, listed]) => {
    if (/^unreadable$/m.test(output)) {
      throw new NodeError(`its accounts cannot be read, so the state of the user ${name} is unknown`, {
        remedy: `Try \`getent passwd ${name}\` on the node, and check /etc/passwd and /etc/nsswitch.conf.`,
      });
    }
    const tagged = (tag: string): string[] => output.match(new RegExp(`(?<=^${tag} ).*`, 'gm')) ?? [];
    const [[passwd], [shadow = '']] = [tagged('passwd'), tagged('shadow')];
    return {
      account: passwd ? ({ ...fieldsOf(SHADOW, shadow), ...fieldsOf(PASSWD, passwd) } as Account) : undefined,
      hasHome: /^home$/m.test(output),
      groups: [...tagged('group'), ...listed.split('\n')].filter(Boolean).map(parseGroup),
    };
  });
}

export function parseGroup(entry: string): Group {
  const [name = '', , gid = '', members = ''] = entry.trim().split(':');
  return { name, gid, members: members.split(',').filter(Boolean) };
}

function fieldsOf(keys: readonly string[], entry: string): Record<string, string> {
  const fields = entry.split(':');
  return Object.fromEntries(keys.map((key, index) => [key, fields[index] ?? '']));
}

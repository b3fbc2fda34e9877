import { unique } from '../collections.ts';
import { defined, unlessEmpty } from './print.ts';
import { proxyUrlOf } from './secrets.ts';
import type { Value } from './value.ts';

export interface ProxyValues {
  http: Value;
  https: Value;
  noProxy: Value[];
  /** Hosts that the old tool, or its manual, adds by itself. */
  direct?: (string | undefined)[];
  /** The old tool writes NO_PROXY even where there is no proxy. */
  keepsExceptionsAlone?: boolean;
}

/** The `proxy` section, or undefined when the source has nothing for it. */
export function proxySection({
  http,
  https,
  noProxy,
  direct = [],
  keepsExceptionsAlone,
}: ProxyValues): object | undefined {
  const [plain, secure] = [proxyUrlOf(http), proxyUrlOf(https)];
  const logins = [plain, secure].flatMap((url) => (url ? { username: url.username, password: url.password } : []));
  // A proxy that could not be read must not turn into "none", which would take it off the nodes.
  const isAlone = keepsExceptionsAlone && !http.exists && !https.exists && noProxy.some(({ exists }) => exists);
  if (logins.length === 0 && !isAlone) {
    for (const value of noProxy) value.drop('It has no effect without a proxy.');
    return undefined;
  }
  if (unique(logins.map((login) => JSON.stringify(login))).length > 1)
    http.note(
      'the two proxy URLs have different logins, and only one is carried over',
      'Write each login into its URL.',
    );
  const entries = noProxy.flatMap((list) => list.items()).flatMap((item) => item.text()?.split(/[\s,]+/) ?? []);
  return defined({
    http: plain?.url,
    https: secure?.url,
    ...logins.findLast(({ username }) => username !== undefined),
    noProxy: unlessEmpty(unique([...entries.filter(Boolean), ...direct])),
  });
}

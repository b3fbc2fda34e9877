import { isAddress, isCidr } from '../../network.ts';
import { defined } from '../print.ts';
import type { Value } from '../value.ts';

const MILLISECONDS: Record<string, number> = { us: 0.001, ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const LONGEST = 19 * 86_400_000;

/** The keys of a route that the router's annotations stand for. */
export function readAnnotations(annotations: Value, termination: string | undefined): Record<string, unknown> {
  const own = (name: string): Value => annotations.child(`haproxy.router.openshift.io/${name}`);
  const general = (name: string): Value => annotations.child(`router.openshift.io/${name}`);
  const isTcp = termination === 'passthrough';
  // OKD passes over these on such a route, and an inventory would refuse them.
  const unless = <T>(isIdle: boolean, value: T, name: string): T | undefined => {
    if (!isIdle || value === undefined) return value;
    return annotations.note(`not carried over: ${name}, which OKD does not apply to this route either`);
  };
  const cookie = { name: general('cookie_name').text(), sameSite: general('cookie-same-site').text() };
  const [timeout, tunnelTimeout] = [own('timeout'), own('timeout-tunnel')].map(durationOf);
  const limitOf = (name: string): number | undefined => {
    const value = own(`rate-limit-connections.${name}`);
    const limit = value.integer();
    return limit === 0 ? value.note('not carried over: a limit must be 1 or more, so the route gets none') : limit;
  };
  const rateLimit = {
    concurrentConnections: limitOf('concurrent-tcp'),
    connectionRate: limitOf('rate-tcp'),
    requestRate: unless(isTcp, limitOf('rate-http'), 'the request rate'),
  };
  const keys = {
    balance: own('balance').text(),
    cookie: unless(isTcp, isOn(own('disable_cookies')) ? false : defined(cookie), 'the cookie'),
    timeout: isTcp ? (tunnelTimeout ?? timeout) : timeout,
    tunnelTimeout: isTcp ? undefined : tunnelTimeout,
    checkInterval: durationOf(general('haproxy.health.check.interval')),
    serverMaxconn: own('pod-concurrent-connections').integer() || undefined,
    hsts: unless(isTcp || !termination, hstsOf(own('hsts_header')), 'HSTS'),
    allow: sourcesOf(own('ip_allowlist').or(own('ip_whitelist'))),
    rateLimit: unless(!isOn(own('rate-limit-connections')), defined(rateLimit), 'the rate limit'),
  };
  for (const [name, value] of annotations.entries()) if (name.includes('router.openshift.io/')) value.dropUnread();
  annotations.leaveUnread();
  return keys;
}

function isOn(value: Value): boolean {
  return /^(1|t|true)$/i.test(value.text() ?? '');
}

function durationOf(value: Value): string | undefined {
  const text = value.text();
  if (text === undefined) return undefined;
  const [, amount, unit = 'ms'] = /^([1-9]\d*)(us|ms|s|m|h|d)?$/.exec(text) ?? [];
  if (!amount)
    return value.note('not carried over: it is not a duration, so OKD ignores it too', 'Write one such as 30s.');
  const total = Math.min(LONGEST, Math.ceil(Number(amount) * (MILLISECONDS[unit] ?? 1)));
  if (Number(amount) * (MILLISECONDS[unit] ?? 1) > LONGEST)
    value.note('it became 19d, the longest that an inventory takes');
  const fitting = Object.entries(MILLISECONDS).findLast(([, size]) => size >= 1 && total % size === 0) ?? ['ms', 1];
  return `${total / fitting[1]}${fitting[0]}`;
}

/** The header's directives come in any order and case, and an inventory takes one spelling. */
function hstsOf(value: Value): string | undefined {
  const header = value.text()?.toLowerCase();
  if (header === undefined) return undefined;
  const directives = header.split(/\s*;\s*/).filter(Boolean);
  const flags = ['includeSubDomains', 'preload'].filter((flag) => directives.includes(flag.toLowerCase()));
  const rest = directives.filter((directive) => !/^(includesubdomains|preload)$/.test(directive));
  const [, , age] = /^max-age *= *("?)(\d+)\1$/.exec(rest.join(';')) ?? [];
  if (age === undefined)
    return value.note(
      'not carried over: this is no HSTS header',
      'Write one such as max-age=31536000;includeSubDomains.',
    );
  return [`max-age=${age}`, ...flags].join(';');
}

// OKD drops a list with a typo, which opens the route to everybody.
function sourcesOf(value: Value): string[] | undefined {
  const text = value.text();
  const sources = text?.split(/[\s,]+/).filter(Boolean);
  const wrong = sources?.find((source) => !isAddress(source) && !isCidr(source));
  return wrong === undefined
    ? sources
    : value.fail(`"${wrong}" is no address or range`, 'Correct it: without the list the route would be open to all.');
}

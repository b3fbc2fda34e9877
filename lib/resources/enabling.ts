// Whether a unit starts at boot, by the links that `systemctl enable` makes and `systemctl disable` removes.
import { posix } from 'node:path';
import { NodeError } from '../errors.ts';
import { jointProbe, type Probe } from '../remote/probe.ts';
import { commandLine } from '../remote/quote.ts';

/** Targets by the link's path. */
export type Links = Record<string, string>;

/** The links themselves stand for what neither `systemctl enable` nor `disable` would bring back exactly. */
export type Enabled = boolean | Links;

export type Enabling = {
  /** For systemctl, which refuses to enable a unit by an alias. */
  name: string;
  hasFile: boolean;
  /** The file that masks it. */
  mask: string | undefined;
  /** It is a template that can be enabled only as an instance. */
  needsInstance: boolean;
  /** `systemctl enable` has nothing to do. */
  isEnabled: boolean;
  /** `systemctl disable` has nothing to do. A static unit is both. */
  isDisabled: boolean;
  /** It has no link of its own to make, only those of its Also= units. */
  isIndirect: boolean;
  links: Links;
  /** The links that `systemctl enable` would add. */
  lacking: string[];
  enabled: Enabled;
};

export interface Switch {
  verb: 'enable' | 'disable';
  script: string;
  undo: string;
}

const HAS_TYPE = /\.(service|socket|target|device|mount|automount|swap|timer|path|slice|scope)$/;

export function fullName(unit: string): string {
  return HAS_TYPE.test(unit) ? unit : `${unit}.service`;
}

export function readEnabling(unit: string): Probe<Enabling> {
  return jointProbe('lib/resources/shell/read-unit-links.sh', [fullName(unit)], (output) => parse(unit, output));
}

/** Undefined when the unit is as wanted. */
export function switchTo(live: Enabling, wanted: Enabled): Switch | undefined {
  const { name, links, lacking, enabled } = live;
  const plainly = (on: boolean): string => commandLine('systemctl', '--quiet', on ? 'enable' : 'disable', '--', name);
  if (typeof wanted === 'boolean') {
    if (wanted ? live.isEnabled : live.isDisabled) return undefined;
    const undo = typeof enabled === 'boolean' ? plainly(!wanted) : relink(wanted ? lacking : [], links);
    return { verb: wanted ? 'enable' : 'disable', script: plainly(wanted), undo };
  }
  const [extra, lost] = [without(links, wanted), without(wanted, links)];
  if (Object.keys({ ...extra, ...lost }).length === 0) return undefined;
  return {
    verb: Object.keys(lost).length > 0 ? 'enable' : 'disable',
    script: relink(Object.keys(extra), lost),
    undo: relink(Object.keys(lost), extra),
  };
}

export function maskedError(unit: string, mask: string): NodeError {
  const flag = mask.startsWith('/run/') ? ' --runtime' : '';
  return new NodeError(`the unit ${unit} is masked by ${mask}`, {
    remedy: `If it should run, unmask it: systemctl unmask${flag} ${unit}`,
  });
}

function relink(dropped: string[], made: Links): string {
  return [
    ...dropped.map((path) => commandLine('rm', '-f', '--', path)),
    ...Object.entries(made).flatMap(([path, target]) => [
      commandLine('mkdir', '-p', '--', posix.dirname(path)),
      commandLine('ln', '-sfT', '--', target, path),
    ]),
    'systemctl daemon-reload',
  ].join(' && ');
}

// `systemctl enable` makes these, and `systemctl disable` leaves them.
function isInstanceAlias(path: string): boolean {
  return /\/system\/[^/]+@[^/.][^/]*$/.test(path);
}

function without(links: Links, others: Links): Links {
  return Object.fromEntries(Object.entries(links).filter(([path]) => !(path in others)));
}

function parse(unit: string, output: string): Enabling {
  const all = (key: string): string[] =>
    [...output.matchAll(new RegExp(`^${key}(?: (.*))?$`, 'gm'))].map(([, value = '']) => value);
  const says = (key: string): boolean => all(key).length > 0;
  const linksOf = (key: string): Links => Object.fromEntries(all(key).map((line) => line.split(/ (.*)/, 2)));
  const [[name = ''], [mask], [sysv], wants, has] = [
    all('name'),
    all('masked'),
    all('sysv'),
    all('wants'),
    linksOf('has'),
  ];
  const lacking = wants.filter((path) => !(path in has));
  const links = { ...linksOf('linked'), ...has };
  const needsInstance = all('template').includes(name);
  const isDisabled = Object.keys(has).every(isInstanceAlias) && sysv !== 'enabled';
  const isEnabled =
    !(says('missing') || says('masked') || needsInstance || sysv === 'disabled') &&
    lacking.length === 0 &&
    // "more" stands for links whose names only systemctl can work out.
    !(says('more') && isDisabled);
  const isWhole = isEnabled && !says('also') && Object.keys(links).every((path) => wants.includes(path));
  const isPlain = !says('linked') && ![...wants, ...Object.keys(has)].some(isInstanceAlias);
  return {
    name: name === fullName(unit) ? unit : name,
    hasFile: !says('missing'),
    mask,
    needsInstance,
    isEnabled,
    isDisabled,
    isIndirect: /^name .*\nalso /.test(output),
    links,
    lacking,
    enabled: isPlain && (isDisabled || (isWhole && name === fullName(unit))) ? !isDisabled : links,
  };
}

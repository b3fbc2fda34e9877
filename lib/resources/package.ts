import { NodeError } from '../errors.ts';
import { jointProbe, known, mapProbe, type Probe } from '../remote/probe.ts';
import { shellScript } from '../remote/quote.ts';
import type { ResourceKind } from './kind.ts';
import {
  type Difference,
  type Install,
  type Json,
  kept,
  type Relations,
  type Resource,
  relationsOf,
  type Step,
  withDesiredKey,
} from './resource.ts';

/** The tag of whatever decides how a node reaches its repositories: proxy settings and trust. */
export const NETWORK_ACCESS = 'network-access';

const HAS_PACKAGES = 'lib/resources/shell/has-packages.sh';

export function packageTag(name: string): string {
  return `package:${name}`;
}

export interface PackageOptions extends Relations {
  name: string;
  /** When this program is on the node, however it got there, the package is not needed. */
  program?: string;
  /** The unit that the package would start at once with its own configuration. It is kept from that. */
  unit?: string;
  /** False: a missing program is an error, and nothing is installed. */
  install?: boolean;
  /** What to do on a node where it cannot be installed. */
  remedy?: string;
}

/** Installed when missing; never upgraded, and never removed. */
export function systemPackage(options: PackageOptions): Resource {
  const { name, program = '', unit, install = true } = options;
  return {
    kind: 'package',
    id: packageTag(name),
    name,
    shared: true,
    ...relationsOf(options),
    needs: [NETWORK_ACCESS, ...(options.needs ?? [])],
    provides: [packageTag(name), ...(options.provides ?? [])],
    look: () =>
      mapProbe(readPackage(name, program, program === ''), ({ state }) => {
        if (state === 'installed' || state === 'provided') return undefined;
        if (!install || state === 'unmanaged') {
          const reason = install
            ? 'the node has none of apt, dnf, yum and zypper'
            : 'the inventory says "install: false"';
          throw new NodeError(`${program || name} is missing, and ${reason}`, {
            remedy: options.remedy ?? `Put ${program || name} on the node yourself.`,
          });
        }
        return { action: 'install', opaque: true, operations: [{ type: 'install', name, unit }] };
      }),
  };
}

/** A package that a playbook asks for, or wants gone. The node remembers who asked; no rollback reverses it. */
export function chosenPackage(name: string, isPresent: boolean, relations: Relations = {}): Resource {
  const removal = mapProbe(readPackage(name, '', false), ({ state }): Difference | undefined => {
    if (state !== 'installed' && state !== 'unfinished') return undefined;
    const script = shellScript('lib/resources/shell/remove-package.sh', name);
    const step: Step = { type: 'step', label: `remove ${name}`, script, timeoutSeconds: 1200 };
    return { action: 'remove', opaque: true, disruptive: true, operations: [step] };
  });
  const installed = systemPackage({ name, ...relations });
  return {
    ...installed,
    ...withDesiredKey(isPresent ? undefined : 'absent'),
    irreversible: true,
    interrupts: !isPresent,
    look: (record) =>
      mapProbe(isPresent ? installed.look(record) : removal, (found) => found && { ...found, memo: { name } }),
  };
}

export const packageKind: ResourceKind<Json> = {
  name: 'package',
  schema: {},
  remove: () => known(kept('packages are not rolled back')),
  revive: () => undefined,
};

/** The installed packages that stand for a virtual one. None for the name of a real package. */
export function providersOf(name: string): Probe<string[]> {
  return mapProbe(readPackage(name, '', true), ({ providers }) => providers);
}

export function installStep(installs: Install[]): Step {
  const names = installs.map(({ name }) => name);
  const heldUnits = installs.flatMap(({ unit }) => unit ?? []).join(' ');
  return {
    type: 'step',
    label: `install ${names.join(', ')}`,
    script: shellScript('lib/resources/shell/install-packages.sh', heldUnits, ...names),
    timeoutSeconds: 1200,
    remedy:
      'The node must reach its package repositories. Behind a proxy, check the proxy and caCertificates sections.',
  };
}

function readPackage(
  name: string,
  program: string,
  orProvider: boolean,
): Probe<{ state: string; providers: string[] }> {
  return jointProbe(HAS_PACKAGES, [name, program, orProvider ? 'provider' : ''], (paragraph) => {
    const [state = '', ...lines] = paragraph.split('\n');
    if (state !== 'unreadable') return { state, providers: lines };
    throw new NodeError(`its package database cannot be read, so the state of ${name} is unknown`, {
      output: lines.join('\n'),
      remedy: 'Repair it on the node. `dpkg --audit`, `apt-get check` or `rpm --verifydb` shows what is wrong.',
    });
  });
}

import { choice } from '../../../../document/fields.ts';
import { defineModule, failure, type Module } from '../../module.ts';
import { type Param, required } from '../../params.ts';
import { apt } from './apt.ts';
import { packageNames } from './built.ts';
import { dnf } from './dnf.ts';
import { zypper } from './zypper.ts';

const MANAGERS: Record<string, Module> = { apt, dnf, dnf5: dnf, yum: dnf, zypper };

export const anyPackage = defineModule({
  name: 'package',
  summary:
    "Installs, upgrades and removes packages with the node's own manager, and takes the keys of that one's module.",
  params: {
    ...zypper.params,
    ...dnf.params,
    ...apt.params,
    name: required(packageNames, 'pkg', 'package'),
    state: choice(['present', 'latest', 'absent', 'build-dep', 'fixed', 'dist-upgrade'], {
      aliases: { installed: 'present', removed: 'absent' },
    }),
    use: choice(['auto', ...Object.keys(MANAGERS)]),
  },
  build({ use = 'auto', ...values }, context) {
    const manager = MANAGERS[use === 'auto' ? (context.facts()?.package_manager ?? 'apt') : use];
    if (!manager) return failure('The node has none of apt, dnf, yum and zypper.');
    // Without a node, any of the managers may be the one.
    if (!context.facts() && use === 'auto') return { result: {} };
    const given = Object.entries(values).flatMap(([key, value]) => (value === undefined ? [] : key));
    const foreign = given.filter((key) => !(key in manager.params));
    if (foreign.length > 0)
      return failure(`Unsupported parameters for (${manager.name}) module: ${foreign.join(', ')}`);
    const states = (manager.params.state as Param).enum ?? [];
    if (values.state && !states.includes(values.state))
      return failure(`value of state must be one of: ${states.join(', ')}, got: ${values.state}`);
    return manager.build(values, context);
  },
});

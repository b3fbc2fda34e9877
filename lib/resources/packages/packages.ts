import { NodeError } from '../../errors.ts';
import { matchesGlob } from '../../glob.ts';
import { mapProbe } from '../../remote/probe.ts';
import { commandLine } from '../../remote/quote.ts';
import { NETWORK_ACCESS, packageTag } from '../package.ts';
import { type Difference, type Relations, type Resource, relationsOf, type Step, withDesiredKey } from '../resource.ts';
import type { Forecast } from './forecast.ts';
import { changeScript, forecast, type PackageRequest } from './request.ts';
import { describeChanges, diffOf, PACKAGE_SECONDS, replacedIn, restoring, withReplacements } from './versions.ts';

/**
 * Packages that one call of the package manager installs, upgrades or removes. A rollback brings back the versions
 * that it replaced, where a repository still has them. It reverses no install and no removal.
 */
export function packages(request: PackageRequest, relations: Relations = {}): Resource {
  const { state, names } = request;
  const name = names.join(', ') || (state === 'autoremoved' ? 'unused packages' : 'all packages');
  return {
    kind: 'package',
    id: `packages:${name}`,
    name,
    shared: true,
    ...withDesiredKey(JSON.stringify({ ...request, environment: undefined, log: undefined })),
    ...relationsOf(relations),
    needs: [NETWORK_ACCESS, ...(relations.needs ?? [])],
    provides: [...names.map(packageTag), ...(relations.provides ?? [])],
    // An earlier step may bring a newer version into reach.
    interrupts: ['latest', 'upgraded', 'dist-upgraded'].includes(state) || undefined,
    intent: changeScript(request),
    look: (record) =>
      mapProbe(forecast(request), (found) => {
        const difference = differenceOf(request, name, found);
        return difference && { ...difference, memo: withReplacements(record, name, request.manager, found.changes) };
      }),
  };
}

function differenceOf(
  request: PackageRequest,
  name: string,
  { changes, lost, automatic = [], trouble }: Forecast,
): Difference | undefined {
  if (changes.length === 0 && !trouble) return automatic.length > 0 ? marking(automatic) : undefined;
  const replaced = replacedIn(changes);
  const isRemoval = request.state === 'absent' || request.state === 'autoremoved';
  // A version that is named may be an older one.
  const replacing = request.state === 'present' ? 'update' : 'upgrade';
  const isReplacing = request.names.length === 0 || replaced.some((one) => isNamed(one.name, request));
  const action = isRemoval ? 'remove' : isReplacing ? replacing : 'install';
  const step: Step = {
    type: 'step',
    label: `${action} ${name}`,
    script: changeScript(request),
    undo: replaced.length > 0 ? changeScript({ ...request, ...restoring(request.manager, replaced) }) : undefined,
    timeoutSeconds: PACKAGE_SECONDS,
    remedy: 'Check the names and versions, and that the node reaches its repositories. The output names the cause.',
  };
  const touched = changes.filter(({ from }) => from !== undefined).map((one) => one.name);
  const shown = [describeChanges(changes), ...(lost.length > 0 ? [`no way back to ${lost.join(', ')}`] : [])];
  return {
    action,
    summary: trouble ? (isRemoval ? undefined : "today's package lists cannot tell the version") : shown.join('; '),
    diff: diffOf(changes),
    operations: [step],
    opaque: true,
    replaces: trouble ? request.names.map((one) => one.replace(/[=>].*/, '')) : touched,
    // A package restarts or stops its service.
    disruptive: isRemoval || touched.length > 0 || (trouble && mayReplace(request)),
    irreversible: trouble !== undefined || lost.length > 0 || replaced.length < changes.length,
    unmet: trouble && !trouble.isUnlisted ? refusal(action, name, trouble.output) : heldBackIn(touched, request),
  };
}

// zypper cannot be told to leave a package out.
function heldBackIn(names: string[], { heldBack = [] }: PackageRequest): NodeError | undefined {
  const held = names.filter((name) => heldBack.some((pattern) => matchesGlob(pattern, name)));
  if (held.length === 0) return undefined;
  return new NodeError(`the upgrade would change ${held.join(', ')}, which \`exclude\` names`, {
    remedy: `Lock that on the node, as with \`zypper addlock ${held.join(' ')}\`, or take it out of \`exclude\`.`,
  });
}

// Otherwise a later autoremove would take them away.
function marking(names: string[]): Difference {
  const [script = '', undo] = ['manual', 'auto'].map((mark) => commandLine('apt-mark', mark, ...names));
  const summary = `${names.join(', ')} as installed by hand`;
  return { action: 'mark', summary, operations: [{ type: 'step', label: `mark ${summary}`, script, undo }] };
}

function isNamed(name: string, { names }: PackageRequest): boolean {
  return names.some((one) => one.startsWith(name) || matchesGlob(one, name) || one.endsWith('.rpm'));
}

function mayReplace({ state, names }: PackageRequest): boolean {
  return state !== 'present' || names.some((name) => /=|-\d/.test(name));
}

function refusal(action: string, name: string, output: string): NodeError {
  const [cause = ''] = /(?<=^E: ).*/m.exec(output) ?? [];
  return new NodeError(`apt refuses to ${action} ${name}: ${cause}`, {
    output,
    remedy: output.includes('Held packages')
      ? "Release the hold with `apt-mark unhold`. Ansible's apt module also takes `allow_change_held_packages`."
      : output.includes('--allow-downgrades')
        ? 'Set `allow_downgrade`, or ask for the version that the node has.'
        : 'Check the names and versions. `apt-get check` on the node shows what is broken there.',
  });
}

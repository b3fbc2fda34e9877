import { choice, integer } from '../../../../document/fields.ts';
import { NodeError } from '../../../../errors.ts';
import { commandLine } from '../../../../remote/quote.ts';
import { oneStep } from '../../../../resources/one-step.ts';
import { type Difference, unknownUntil } from '../../../../resources/resource.ts';
import { inTurn, undoable } from '../../../../resources/undoable.ts';
import { defineModule, SLOT } from '../../module.ts';
import { alias, matching, nodePath, required, typed, type Values } from '../../params.ts';
import { type Alternative, type Follower, type LinkGroup, parseDisplay } from './alternatives-display.ts';
import { withProgram } from './missing-program.ts';

const word = matching(/^\w[^\s/\0]*$/, 'a name');
const USUAL_PRIORITY = 50;

const params = {
  name: required(word),
  path: nodePath,
  family: word,
  link: nodePath,
  priority: integer(-(2 ** 31), 2 ** 31 - 1),
  state: choice(['selected', 'present', 'auto', 'absent']),
  subcommands: alias(typed('a list of mappings, each with name, path and link', followersOf), 'slaves'),
};

type Given = Values<typeof params>;

export const alternatives = defineModule({
  name: 'alternatives',
  collection: 'community.general',
  summary: 'Installs, selects or removes one of the programs that a common name may stand for.',
  params,
  build(values, { refuse }) {
    const { name, path, family } = values;
    if (!path && !family) refuse(undefined, 'it has no "path"', 'Add one, or a `family`.');
    const look = withProgram(
      ['update-alternatives', 'dpkg or chkconfig'],
      `${run('--display', name)} 2>/dev/null`,
      (output) => changeGroup(values, parseDisplay(output)),
    );
    return {
      resources: [
        undoable({ id: `alternatives:${name}`, name: `alternative ${name}`, request: values, look: () => look }),
      ],
      placement: { slot: SLOT.scripts, closes: 'alternatives' },
    };
  },
});

export function changeGroup(values: Given, live: LinkGroup): Difference | undefined {
  const { name, path, family, state = 'selected', link = live.link } = values;
  const known = live.alternatives.find((one) => one.path === path);
  const selection = live.isManual && live.current ? run('--set', name, live.current) : run('--auto', name);
  const reinstall = known && (live.link ?? link) ? [install(name, live.link ?? link ?? '', known)] : [];
  if (state === 'absent') {
    const scripts = { script: run('--remove', name, path ?? ''), undo: inTurn([...reinstall, selection]) };
    return (
      known && { ...oneStep('remove', `the alternative ${name}`, scripts, path), irreversible: reinstall.length === 0 }
    );
  }
  const { priority = known?.priority ?? USUAL_PRIORITY, subcommands: followers = known?.followers ?? [] } = values;
  const listOf = (some: Follower[]): string => String(some.map((one) => `${one.name} ${one.path}`).toSorted());
  const installs =
    path !== undefined && (known?.priority !== priority || listOf(known.followers) !== listOf(followers));
  if (installs && !link)
    return unknownUntil(
      new NodeError(`it has no alternatives for ${name} yet`, {
        remedy: 'Add `link`, or install them in an earlier step.',
      }),
    );
  const current = live.alternatives.find((one) => one.path === live.current);
  const selects = state === 'selected' && !(path === live.current && path) && !(family && current?.family === family);
  const frees = state === 'auto' && live.isManual;
  const scripts = [
    ...(installs ? [install(name, link ?? '', { path, priority, family, followers })] : []),
    ...(selects ? [run('--set', name, path ?? family ?? '')] : []),
    ...(frees ? [run('--auto', name)] : []),
  ];
  if (scripts.length === 0) return undefined;
  const undo = inTurn([
    ...(installs ? (known ? reinstall : [run('--remove', name, path)]) : []),
    ...(live.alternatives.length > 0 ? [selection] : []),
  ]);
  const summary = selects
    ? `${live.current ?? 'none'} to ${path ?? family}`
    : frees
      ? 'by priority'
      : `${path}, priority ${priority}`;
  return oneStep('set', `the alternative ${name}`, { script: inTurn(scripts), undo }, summary);
}

function install(name: string, link: string, { path, priority, family, followers }: Alternative): string {
  const following = followers.flatMap((one) => (one.link ? ['--slave', one.link, one.name, one.path] : []));
  return run('--install', link, name, path, String(priority), ...(family ? ['--family', family] : []), ...following);
}

function run(...args: string[]): string {
  return commandLine('update-alternatives', ...args);
}

function followersOf(given: unknown): Follower[] | undefined {
  const followers = [given].flat().map((item) => Object(item));
  const isWhole = followers.every((one) => [one.name, one.path, one.link].every((text) => typeof text === 'string'));
  return isWhole ? followers.map(({ name, path, link }) => ({ name, path, link })) : undefined;
}

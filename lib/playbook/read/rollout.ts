// The rollout groups of one playbook file.
import type { Findings } from '../../document/document.ts';
import type { ListedGroup } from '../../engine/rollout/groups.ts';
import { isTimezone } from '../../engine/rollout/window.ts';
import type { Variables } from './variables.ts';

/** A group, with what its commands are rendered from. */
export interface GroupSource {
  group: ListedGroup;
  folder: string;
  defaults: Variables;
  vars: Variables;
  placeOf: (key: string) => string;
}

export function readGroups(
  groups: (ListedGroup | undefined)[],
  playbook: Pick<GroupSource, 'folder' | 'defaults' | 'vars'>,
  findings: Findings,
): GroupSource[] {
  return groups.flatMap((group, index) => {
    if (!group) return [];
    const path = ['rollout', index];
    const { timezone } = group.window ?? {};
    if (timezone !== undefined && !isTimezone(timezone))
      findings.error(
        [...path, 'window', 'timezone'],
        `there is no time zone "${timezone}"`,
        '`timedatectl list-timezones` lists them.',
      );
    const hasCommand = (group.before ?? group.after ?? group.gate) !== undefined;
    for (const key of ['delegateTo', 'environment', 'source', 'hookTimeout'] as const)
      if (!hasCommand && group[key] !== undefined)
        findings.error([...path, key], 'the group has no command for this', 'Add `before`, `after` or `gate`.');
    return { ...playbook, group, placeOf: (key: string) => findings.placeOf([...path, key]) };
  });
}

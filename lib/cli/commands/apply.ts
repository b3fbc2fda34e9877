import { InputError } from '../../errors.ts';
import { reviewedRequest } from '../../project/plan-file.ts';
import { converge } from '../converge.ts';
import type { ChangeOptions } from '../options.ts';
import { choiceOf, playbookRequest } from '../request.ts';
import { printProblems } from '../views/problems.ts';

export async function run(inventory: string | undefined, options: ChangeOptions & { plan?: string }): Promise<number> {
  if (options.plan === undefined) return converge(await playbookRequest(inventory, options), options);
  const { hosts, shard, adopt, force, batch, restart, dryRun } = options;
  if (
    [hosts, shard, adopt, force, batch, dryRun, ...Object.values(choiceOf(options))].some(Boolean) ||
    restart === false
  ) {
    throw new InputError({
      place: '--plan',
      message: 'the plan file already says what is done, and where',
      remedy:
        'Give --playbook, --ansible, --tags, --var, --hosts, --shard, --adopt, --force, --batch and --no-restart to `provision plan`, and leave out --dry-run.',
    });
  }
  const request = await reviewedRequest(
    options.plan,
    (choice) => playbookRequest(inventory, options, choice),
    (problem) => printProblems('warning', problem),
  );
  return converge(request, options);
}

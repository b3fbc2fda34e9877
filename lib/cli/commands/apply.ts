import { InputError } from '../../errors.ts';
import { converge } from '../converge.ts';
import type { ChangeOptions } from '../options.ts';
import { reviewedRequest } from '../plan-file.ts';
import { siteRequest } from '../request.ts';

export function run(inventory: string | undefined, options: ChangeOptions & { plan?: string }): Promise<number> {
  if (options.plan === undefined) return converge(siteRequest(inventory, options), options);
  const { hosts, shard, adopt, force, batch, restart, dryRun } = options;
  if ([hosts, shard, adopt, force, batch, dryRun].some(Boolean) || restart === false) {
    throw new InputError({
      place: '--plan',
      message: 'the plan file already says what is done, and where',
      remedy:
        'Give --hosts, --shard, --adopt, --force, --batch and --no-restart to `provision plan`, and leave out --dry-run.',
    });
  }
  return converge(reviewedRequest(options.plan, siteRequest(inventory, options)), { ...options, yes: true });
}

import { converge } from '../converge.ts';
import type { ChangeOptions } from '../options.ts';
import { playbookRequest } from '../request.ts';

export async function run(inventory: string | undefined, options: ChangeOptions): Promise<number> {
  return converge(await playbookRequest(inventory, options), { ...options, dryRun: true });
}

import { converge } from '../converge.ts';
import type { ChangeOptions } from '../options.ts';
import { siteRequest } from '../request.ts';

export function run(id: string | undefined, options: ChangeOptions): Promise<number> {
  return converge({ ...siteRequest(undefined, options), rollback: { run: id } }, options);
}

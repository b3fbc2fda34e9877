import { posix } from 'node:path';
import type { ModuleContext } from '../../module.ts';

/** A `src` that has turned out to be on the node. It keeps a slash at its end. */
export function onNode(src: string, { homes }: ModuleContext): string {
  if (src.startsWith('/')) return src;
  return /^~(\/|$)/.test(src) ? homes().own + src.slice(1) : posix.join(homes().login, src);
}

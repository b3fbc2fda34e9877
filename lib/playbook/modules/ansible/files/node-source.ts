import { posix } from 'node:path';
import type { ModuleContext } from '../../module.ts';

/** A `src` that has turned out to be on the node. It keeps a slash at its end. */
export function onNode(src: string, { homes }: ModuleContext): string {
  if (src.startsWith('/')) return src;
  const [home] = /^(~|\$HOME|\$\{HOME\})(?=\/|$)/.exec(src) ?? [];
  return home ? homes().own + src.slice(home.length) : posix.join(homes().login, src);
}

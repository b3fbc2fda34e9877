import { existsSync } from 'node:fs';
import { runInForeground } from './foreground.ts';
import { assertLabAvailable, installHostPackages } from './host.ts';
import { ensureImages, imagesFolder, requestedDebian } from './image/images.ts';
import { interruptible } from './interruption.ts';
import { assertOutsideLab, bringUp, isKeptUp, takeDown } from './lifecycle.ts';
import { withLock } from './lock.ts';
import { onController } from './network/network.ts';
import { readState } from './state.ts';

interface Options {
  env?: NodeJS.ProcessEnv;
  /** Only lb-1 and w-1 register each login with logind. */
  hasQuickLogins?: boolean;
  /** No machine is on, not even the gateway. The command boots those that it needs. */
  isEmpty?: boolean;
}

/** Runs a command in the controller's namespace, with a lab around it, and returns its exit code. */
export async function withLab(command: string, args: string[], { env, hasQuickLogins, isEmpty }: Options = {}) {
  assertLabAvailable();
  assertOutsideLab();
  const debian = requestedDebian();
  const run = (cancelSignal: AbortSignal) => runInForeground(onController([command, ...args]), { env, cancelSignal });

  return withLock(() =>
    interruptible(async (interruption) => {
      if (isKeptUp()) {
        assertKeptLabFits(debian);
        return run(interruption);
      }
      try {
        await bringUp(debian, interruption, hasQuickLogins, isEmpty);
        return await run(interruption);
      } finally {
        await takeDown();
      }
    }),
  );
}

/** Does ahead of time what the first `withLab` on a machine would have to. Returns an exit code. */
export async function buildImages() {
  const debian = requestedDebian();
  if (existsSync(imagesFolder(debian))) return installHostPackages().then(() => 0);
  return withLock(() =>
    interruptible(async (interruption) => {
      if (isKeptUp()) return 0;
      try {
        await takeDown();
        await installHostPackages();
        await ensureImages(debian, interruption);
        return 0;
      } finally {
        await takeDown();
      }
    }),
  );
}

function assertKeptLabFits(debian: number) {
  const running = readState().debian;
  if (!process.env.LAB_DEBIAN || running === debian) return;
  throw new Error(`LAB_DEBIAN is ${debian}, but a Debian ${running} lab is up. Run "npm run lab -- down" first.`);
}

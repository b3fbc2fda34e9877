import { readFileSync } from 'node:fs';
import { waitFor } from '../harness/index.ts';

// Every rename, script, unit operation and launch of a run passes through one of these.
const PROGRAMS = ['mv', 'sh', 'sync', 'systemctl', 'systemd-run'];

/** Makes the node pause before the `count`th step that matches `pattern`. */
export async function pauseAt(lab, name, pattern = '.', count = 1) {
  const script = `cat >/usr/local/lib/pause && chmod +x /usr/local/lib/pause
    for program in ${PROGRAMS.join(' ')}; do ln -sf ../lib/pause /usr/local/bin/$program; done
    rm -rf /run/pause && mkdir /run/pause && mkfifo /run/pause/resume && touch /run/pause/steps
    echo '${count} ${pattern}' >/run/pause/pattern`;
  await lab.exec(name, script, { input: readFileSync(new URL('pause.sh', import.meta.url)) });
  const read = async (file) => (await lab.exec(name, `cat /run/pause/${file}`, { reject: false })).stdout;
  return {
    /** The step, or undefined when `run` ended without reaching it. */
    async reached(run) {
      let hasEnded = false;
      void run.finally(() => (hasEnded = true));
      const { step } = await waitFor(
        `${name} to pause`,
        async () => {
          const found = await read('reached');
          return (found || hasEnded) && { step: found || undefined };
        },
        { timeout: 90_000 },
      );
      return step;
    },
    resume: () => lab.exec(name, 'timeout 10 bash -c "echo >/run/pause/resume"'),
    /** Ends the counting, and gives the steps so far. */
    async cancel() {
      await lab.exec(name, 'rm -f /run/pause/pattern');
      return (await read('steps')).split('\n');
    },
  };
}

/** Waits until no run and no transaction holds the node. */
export function awaitIdle(lab, name, timeout = 30_000) {
  return waitFor(
    `${name} to be idle`,
    () => lab.exec(name, 'flock -n /run/provision.lock flock -n /run/provision-transaction.lock true'),
    { timeout },
  );
}

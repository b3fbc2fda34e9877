import { setTimeout as pause } from 'node:timers/promises';
import { watchStatus } from '../../project/status.ts';
import { EXIT } from '../exit-status.ts';
import { runInteractive } from '../interactive.ts';
import type { ConnectionOptions } from '../options.ts';
import { paint, print, printFile } from '../output.ts';
import { siteRequest } from '../request.ts';
import { printResult } from '../result.ts';
import { prometheusText } from '../views/prometheus.ts';
import { statusLines } from '../views/status.ts';

const REFRESH_MS = 2000;
const CLEAR_SCREEN = '\x1b[H\x1b[2J';

export function run(
  file: string | undefined,
  options: ConnectionOptions & { watch?: boolean; prometheus?: boolean },
): Promise<number> {
  const { watch = false, prometheus } = options;
  return runInteractive(siteRequest(file, options), options, async (request) => {
    let exitStatus: number = EXIT.done;
    await watchStatus(request, async (status) => {
      await request.flush();
      exitStatus = printResult(status, options, () => {
        if (prometheus) return printFile(prometheusText(status, request.inventory.cluster.name));
        if (watch && process.stdout.isTTY) process.stdout.write(CLEAR_SCREEN);
        print([...(watch ? [paint('dim', new Date().toISOString())] : []), ...statusLines(status)]);
      });
      if (watch && !process.stdout.writable) process.exit(EXIT.done);
      if (watch) await pause(REFRESH_MS);
      return watch;
    });
    return exitStatus;
  });
}

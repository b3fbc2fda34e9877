import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { scratchFolder } from '../../support/scratch.ts';

/** Runs `start` with the variables that make a Node process report its processor time and peak memory. */
export async function withUsage(start) {
  const file = `${scratchFolder()}/usage`;
  const reporter = fileURLToPath(new URL('usage.cjs', import.meta.url));
  const { durationMs } = await start({ NODE_OPTIONS: `--require=${reporter}`, USAGE_FILE: file });
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(file, 'utf8'));
  return { durationMs, processorMs: (userCPUTime + systemCPUTime) / 1000, megabytes: Math.round(maxRSS / 1024) };
}

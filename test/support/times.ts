// Where the time of a test run went.
import { writeFileSync } from 'node:fs';
import { relative } from 'node:path';

const SLOWEST_FILES = 20;

const parts: string[] = [];
/** Milliseconds, by test file. */
export const fileTimes: Record<string, number> = {};

const seconds = (ms) => (ms / 1000).toFixed(0);
const row = (ms, text) => `${seconds(ms).padStart(5)} s  ${text}\n`;

/** Parts run side by side, so each is listed with its start. */
export async function timed(title, work) {
  const start = performance.now();
  const result = await work();
  parts.push(row(performance.now() - start, `${title}, from second ${seconds(start)} of the tests`));
  return result;
}

/** .ci/run names a file, so that it can print these rows at its own end. */
export function printTimes() {
  const slowest = Object.entries(fileTimes)
    .toSorted(([, a], [, b]) => b - a)
    .slice(0, SLOWEST_FILES)
    .map(([file, ms]) => row(ms, relative('.', file)));
  const text = `${parts.join('')}The slowest files:\n${slowest.join('')}`;
  if (process.env.TIMES_FILE) writeFileSync(process.env.TIMES_FILE, text);
  else process.stdout.write(text);
}

// The end of a test run's output: where the time went, and which tests failed.
import { writeFileSync } from 'node:fs';
import { relative } from 'node:path';

const SLOWEST_FILES = 20;
const LINES_OF_A_FAILURE = 12;

const parts: string[] = [];
/** Milliseconds, by test file. */
export const fileTimes: Record<string, number> = {};
/** The parts print their own failures, thousands of lines before the end. */
export const failedTests: { title: string; stack: string }[] = [];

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
export function printSummary() {
  const slowest = Object.entries(fileTimes)
    .toSorted(([, a], [, b]) => b - a)
    .slice(0, SLOWEST_FILES)
    .map(([file, ms]) => row(ms, relative('.', file)));
  const failures = failedTests.map(
    ({ title, stack }) => `\nFailed: ${title}\n${stack.split('\n', LINES_OF_A_FAILURE).join('\n')}\n`,
  );
  const text = `${parts.join('')}The slowest files:\n${slowest.join('')}${failures.join('')}`;
  if (process.env.SUMMARY_FILE) writeFileSync(process.env.SUMMARY_FILE, text);
  else process.stdout.write(text);
}

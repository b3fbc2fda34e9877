import { appendFileSync, openSync } from 'node:fs';
import { causeOf } from '../errors.ts';
import { writing } from '../project/writing.ts';
import { printProblems } from './views/problems.ts';

export type Log = (entry: { type: string; [key: string]: unknown }) => void;

/** JSON lines, each written at once, so that a killed run leaves all that it got to. */
export function openLog(file: string | undefined): Log {
  if (file === undefined) return () => {};
  let descriptor: number | undefined = writing('--log', file, () => openSync(file, 'a', 0o600));
  return (entry) => {
    try {
      if (descriptor !== undefined)
        appendFileSync(descriptor, `${JSON.stringify({ time: new Date().toISOString(), ...entry })}\n`);
    } catch (error) {
      // A full disk here must not end a rollout half-way.
      descriptor = undefined;
      printProblems('warning', { place: file, message: `the log ends here: ${causeOf(error)}` });
    }
  };
}

import { constants } from 'node:os';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Turns the signals that would end this process into an abort, so that `work` can clean up. Returns an exit code. */
export async function interruptible(work: (interruption: AbortSignal) => Promise<number>) {
  const controller = new AbortController();
  const { signal } = controller;
  const abort = (name: NodeJS.Signals) => controller.abort(name);
  for (const name of SIGNALS) process.on(name, abort);
  try {
    const exitCode = await work(signal);
    return signal.aborted ? signalExitCode(signal.reason) : exitCode;
  } catch (error) {
    if (signal.aborted) return signalExitCode(signal.reason);
    throw error;
  } finally {
    for (const name of SIGNALS) process.off(name, abort);
  }
}

export function signalExitCode(name: NodeJS.Signals) {
  return 128 + constants.signals[name];
}

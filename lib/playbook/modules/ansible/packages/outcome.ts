import { type Probe, probe } from '../../../../remote/probe.ts';
import { exported } from '../../../../resources/packages/request.ts';

export interface Outcome {
  status: number;
  /** Both streams. */
  output: string;
}

/** A probe of a script that may fail. */
export function outcomeOf(script: string, environment?: Record<string, string>): Probe<Outcome> {
  return probe(`(\n${exported(environment)}${script}\n) 2>&1\nprintf '\\n%s' "$?"`, (text) => {
    const end = text.lastIndexOf('\n');
    return { status: Number(text.slice(end + 1)), output: text.slice(0, end).trimEnd() };
  });
}

/** The options whose condition holds. */
export function optionsOf(conditions: Record<string, unknown>): string[] {
  return Object.entries(conditions).flatMap(([option, isOn]) => (isOn ? option : []));
}

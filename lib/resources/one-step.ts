import type { Difference, Step } from './resource.ts';

/** A change that is one script. `subject` completes the step's label: "create" "the group adm". */
export function oneStep(
  action: string,
  subject: string,
  scripts: Omit<Step, 'type' | 'label'>,
  summary?: string,
): Difference {
  return { action, summary, operations: [{ type: 'step', label: `${action} ${subject}`, ...scripts }] };
}

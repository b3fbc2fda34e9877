import { NodeError } from '../../../../errors.ts';
import { mapProbe, type Probe, probe } from '../../../../remote/probe.ts';
import { commandLine } from '../../../../remote/quote.ts';
import { type Difference, unknownUntil } from '../../../../resources/resource.ts';

export function missingProgram(program: string, itsPackage: string): NodeError {
  return new NodeError(`it has no program ${program}`, {
    remedy: `Install the package ${itsPackage} in an earlier step.`,
  });
}

/** Undefined while the node lacks the program. The script's exit status does not count. */
export function askProgram(program: string, script: string): Probe<string | undefined> {
  const test = `${commandLine('command', '-v', program)} >/dev/null || exit 0`;
  return probe(`${test}\necho\nexport LC_ALL=C\n${script}\nexit 0`, (output) => (output ? output.slice(1) : undefined));
}

/** Compares by a program that an earlier step may yet bring. */
export function withProgram(
  [program, itsPackage]: [program: string, itsPackage: string],
  script: string,
  compare: (output: string) => Difference | undefined,
): Probe<Difference | undefined> {
  return mapProbe(askProgram(program, script), (output) =>
    output === undefined ? unknownUntil(missingProgram(program, itsPackage)) : compare(output),
  );
}

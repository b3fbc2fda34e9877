import { TASKS } from '../../../tasks/index.ts';
import { InputError } from '../../errors.ts';
import { suggest } from '../../suggest.ts';
import { converge } from '../converge.ts';
import { EXIT } from '../exit-status.ts';
import type { ChangeOptions } from '../options.ts';
import { paint, print, printError, printJson } from '../output.ts';
import { siteRequest } from '../request.ts';
import { problemLines } from '../views/problems.ts';
import { table } from '../views/words.ts';

export async function run(names: string[], options: ChangeOptions & { list?: boolean }): Promise<number> {
  if (options.list) {
    if (options.json) printJson({ ok: true, tasks: TASKS.map(({ name, summary }) => ({ name, summary })) });
    else
      print(
        table(
          TASKS.map(({ name, summary }) => [paint('bold', name), summary]),
          '',
        ),
      );
    return EXIT.done;
  }
  refuseUnknown(names);
  const request = siteRequest(undefined, options);
  for (const name of names.filter((task) => request.inventory.settings.get(task) === undefined)) {
    const message = `the task ${name} has nothing to do: the inventory leaves its section out`;
    printError(problemLines('warning', { place: request.inventory.file, message }));
  }
  return converge({ ...request, only: names }, options);
}

function refuseUnknown(names: string[]): void {
  const known = TASKS.map(({ name }) => name);
  if (names.length === 0)
    throw new InputError({ message: 'no task is named', remedy: `Choose from: ${known.join(', ')}.` });
  const problems = names
    .filter((name) => !known.includes(name))
    .map((name) => ({
      message: `there is no task "${name}"`,
      remedy: /\.(ya?ml|json)$/.test(name) ? `Name the inventory with: -i ${name}` : suggest(name, known),
    }));
  if (problems.length > 0) throw new InputError(...problems);
}

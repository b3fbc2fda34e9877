import { causeOf, InputError } from '../errors.ts';

/** Does what writes to a file that a flag names, and reports any failure as a fault of that flag. */
export function writing<T>(flag: string, file: string, write: () => T, remedy = 'Name another file.'): T {
  try {
    return write();
  } catch (error) {
    throw new InputError({ place: flag, message: `cannot write ${file}: ${causeOf(error)}`, remedy });
  }
}

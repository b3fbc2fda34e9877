import { type Parsed, parseYamlStream } from '../../document/parse.ts';
import { InputError } from '../../errors.ts';
import { FORMATS, type Format } from './formats.ts';

export interface Recognition {
  format: Format | undefined;
  documents: Parsed[];
  /** Why the text is not YAML. */
  syntaxError?: InputError;
}

export function recognise(text: string, file: string): Recognition {
  const among = (documents: Parsed[]): Recognition => {
    const data = documents.map(({ value }) => value);
    return { format: FORMATS.find((format) => format.recognises(data, text)), documents };
  };
  try {
    return among(parseYamlStream(text, file, { foreign: true }));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { ...among([]), syntaxError: error };
  }
}

/** What is wrong with a template. It never quotes a value. */
export class TemplateError extends Error {
  /** 0 until the error has passed the tag that it is in. */
  line: number;
  /** The variable that has no value. */
  readonly missing: string | undefined;
  remedy: string | undefined;

  constructor(
    message: string,
    { line = 0, missing, remedy }: { line?: number; missing?: string; remedy?: string } = {},
  ) {
    super(message);
    this.line = line;
    this.missing = missing;
    this.remedy = remedy;
  }
}

export function fail(message: string, remedy?: string): never {
  throw new TemplateError(message, { remedy });
}

/** Each node would take as long to get there, so the first one ends the run. */
export class LimitError extends TemplateError {}

export function failLimit(message: string, remedy: string): never {
  throw new LimitError(message, { remedy });
}

export function failSyntax(message: string, line: number): never {
  throw new TemplateError(`syntax error: ${message}`, { line });
}

export function failUndefined(name: string, line = 0): never {
  throw new TemplateError(`"${name}" is undefined`, { line, missing: name });
}

/** A scope gives the error of another template, such as a variable's value, as the cause of its own. */
export function templateErrorIn(error: unknown): TemplateError | undefined {
  return [error, (error as Error | undefined)?.cause].find((one) => one instanceof TemplateError);
}

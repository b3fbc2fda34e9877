/** One thing wrong with what the user gave. `place` is `file:line:column`, a file or a flag. */
export interface Problem {
  place?: string;
  message: string;
  remedy?: string;
}

/** Bad usage or input, found before anything was touched. */
export class InputError extends Error {
  readonly problems: Problem[];

  constructor(...problems: Problem[]) {
    super(problems.map(describeProblem).join('\n'));
    this.name = 'InputError';
    this.problems = problems;
  }
}

/** Something that went wrong on, or on the way to, one node. The message leaves the node's name out. */
export class NodeError extends Error {
  readonly remedy: string | undefined;
  /** What a program on the node printed. */
  readonly output: string | undefined;

  constructor(message: string, details: { remedy?: string; output?: string } = {}) {
    super(message);
    this.name = 'NodeError';
    this.remedy = details.remedy;
    this.output = details.output?.trim() || undefined;
  }
}

export function describeProblem({ place, message, remedy }: Problem): string {
  return `${place ? `${place}: ` : ''}${message}${remedy ? `\n  ${remedy}` : ''}`;
}

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

/** Undefined when it throws: for input whose damage needs no message here. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** The cause of a failure in plain words, without the system call and path that Node adds. */
export function causeOf(error: unknown): string {
  return FILE_CAUSES[errorCode(error) ?? ''] ?? (error instanceof Error ? error.message : String(error));
}

const FILE_CAUSES: Record<string, string> = {
  ENOENT: 'no such file',
  EACCES: 'permission denied',
  EISDIR: 'it is a folder',
  ENOTDIR: 'a part of the path is not a folder',
  ENOSPC: 'the disk is full',
  EROFS: 'the file system is read-only',
};

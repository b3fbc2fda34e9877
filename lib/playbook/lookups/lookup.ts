/** What a lookup may go by. It runs on this machine, in a plan too. */
export interface LookupContext {
  /** The folders in which a relative path is looked for, in order: the role's, the step's own, the playbook's. */
  folders: string[];
  /** Where `first_found` looks below each of them: `vars` for `include_vars`, `templates` for `template`, else `files`. */
  subfolder: string;
  /** Undefined when there is no such variable. */
  variable(name: string): unknown;
  variableNames(): string[];
  renderFile(file: string, variables?: Record<string, unknown>): string;
  /** The names of the nodes that one of Ansible's host patterns selects. */
  hostsMatching(pattern: string): string[];
  /** Says that the result is a secret. */
  markSecret(value: string): void;
  /** False in `validate` and `plan`, which run no command and write no file. */
  isApplying: boolean;
  /** Ends the lookup in a plan, where its result cannot be had. */
  unknown(): never;
}

/** It gives a list, as `query` does. It reports what is wrong with `fail` of the templates. */
export type LookupPlugin = (terms: unknown[], options: Record<string, unknown>, context: LookupContext) => unknown[];

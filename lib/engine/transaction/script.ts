import { commandLine } from '../../remote/quote.ts';
import { digestOf, formatMode } from '../../resources/file-content.ts';
import { type FileContent, STATE_FOLDER, type Step } from '../../resources/resource.ts';
import type { NodeScript } from '../rollout/groups.ts';
import { STATE_FILE } from '../state/state.ts';

const STEP_SECONDS = 300;
const GATE_SECONDS = 130;
export const WRITE_REMEDY = 'Check that the file system is writable and has space.';

export const JOURNAL_FAILED = `writing to ${STATE_FOLDER} failed`;

export interface FileWrite {
  path: string;
  before: FileContent | undefined;
  after: FileContent | undefined;
  /** Its name in the transaction's folder. */
  source: string;
}

export type Runnable = Omit<Step, 'type'> & { repeatsOnUndo?: boolean };

export interface Call {
  forward: string;
  back?: string;
  /** Runs again once the old files are back. */
  repeat?: string;
}

/** Collects the files of a transaction, and words its lines. */
export class TransactionScript {
  readonly files = new Map<string, Buffer | string>();
  readonly failures: { message: string; remedy?: string }[] = [];
  seconds = 0;

  attempt(message: string, remedy: string | undefined, ...words: (string | number)[]): string {
    return commandLine('try', this.failures.push({ message, remedy }) - 1, ...words);
  }

  step({ label, script, undo, repeatsOnUndo, remedy, timeoutSeconds = STEP_SECONDS }: Runnable): Call {
    const name = this.#add('step', label, script);
    const afterwards = (file: string): string =>
      this.attempt(`undoing "${label}" failed`, remedy, 'if_begun', name, 'run', file, timeoutSeconds);
    this.seconds += timeoutSeconds;
    return {
      forward: this.attempt(`"${label}" failed`, remedy, 'run', name, timeoutSeconds),
      back: undo === undefined ? undefined : afterwards(this.#add('undo', label, undo)),
      repeat: repeatsOnUndo ? afterwards(name) : undefined,
    };
  }

  gate({ label, script }: NodeScript): Call & { note: string } {
    const name = this.#add('gate', label, script);
    this.seconds += GATE_SECONDS;
    return {
      note: this.attempt(JOURNAL_FAILED, WRITE_REMEDY, 'note_gate', name),
      forward: this.attempt(`the health check ${label} failed`, undefined, 'if_begun', name, 'await_gate', name),
    };
  }

  file(
    { path, before, after, source }: FileWrite,
    index: number,
  ): Required<Omit<Call, 'repeat'>> & { verify: string; backUp: string } {
    if (after && !after.bulk) this.files.set(source, after.content);
    const digest = before ? digestOf(before) : 'absent';
    return {
      verify: this.attempt(
        `${path} was edited after the plan was made`,
        'Run the command again to see the new difference.',
        'unchanged',
        path,
        digest,
      ),
      backUp: this.attempt(`keeping a backup of ${path} failed`, WRITE_REMEDY, 'back_up', index, path),
      forward: after
        ? this.attempt(
            `writing ${path} failed`,
            WRITE_REMEDY,
            'put',
            source,
            path,
            formatMode(after.mode),
            after.owner,
            after.group,
            ...(after.origin ? [after.origin] : []),
          )
        : this.attempt(`removing ${path} failed`, WRITE_REMEDY, 'delete', source, path),
      back: this.attempt(`restoring ${path} failed`, WRITE_REMEDY, 'restore', index, path),
    };
  }

  state(name: string, content: string): string {
    this.files.set(`state.${name}`, content);
    return this.attempt(`writing ${STATE_FILE} failed`, WRITE_REMEDY, 'put_state', `state.${name}`, STATE_FILE);
  }

  #add(kind: string, label: string, script: string): string {
    const name = `${kind}.${this.files.size}`;
    this.files.set(name, `# ${label.replaceAll('\n', ' ')}\n${script}\n`);
    return name;
  }
}

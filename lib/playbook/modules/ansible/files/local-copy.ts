// A file on the machine that runs provision, which gets its name only once it is whole and on the disk.
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { attempt } from '../../../../errors.ts';

const READ_BYTES = 1 << 20;
const unfinished = new Set<LocalCopy>();
const discardAll = (): void => unfinished.forEach((copy) => copy.discard());

export class LocalCopy {
  readonly #target: string;
  readonly #draft: string;
  readonly #old: fs.Stats | undefined;
  readonly #isPrivate: boolean;
  readonly #file: number;
  readonly #sha1 = createHash('sha1');
  readonly #md5 = createHash('md5');
  size = 0;

  /** Only its owner can read a private one, from its first byte on. */
  constructor(path: string, isPrivate: boolean) {
    this.#target = attempt(() => fs.realpathSync(path)) ?? path;
    this.#draft = join(dirname(this.#target), `.${basename(this.#target)}.${process.pid}-${++drafts}.partial`);
    this.#old = attempt(() => fs.statSync(this.#target));
    this.#isPrivate = isPrivate;
    if (this.#old && !this.#old.isFile()) throw new Error('it is not a regular file');
    fs.mkdirSync(dirname(this.#target), { recursive: true });
    this.#file = fs.openSync(this.#draft, 'wx', isPrivate ? 0o600 : (this.#old?.mode ?? 0o666) & 0o777);
    // The run may end between two pieces.
    if (unfinished.size === 0) process.once('exit', discardAll);
    unfinished.add(this);
  }

  append(bytes: Buffer): void {
    fs.writeFileSync(this.#file, bytes);
    for (const hash of [this.#sha1, this.#md5]) hash.update(bytes);
    this.size += bytes.length;
  }

  get checksums(): { checksum: string; md5sum: string } {
    return { checksum: this.#sha1.copy().digest('hex'), md5sum: this.#md5.copy().digest('hex') };
  }

  /** Returns whether that has changed anything. */
  finish(): boolean {
    const isExposed = this.#isPrivate && ((this.#old?.mode ?? 0) & 0o077) !== 0;
    const isSame = this.#old?.size === this.size && attempt(() => sha1Of(this.#target)) === this.checksums.checksum;
    if (isExposed || !isSame) {
      fs.fsyncSync(this.#file);
      fs.renameSync(this.#draft, this.#target);
    }
    this.discard();
    return isExposed || !isSame;
  }

  discard(): void {
    if (!unfinished.delete(this)) return;
    if (unfinished.size === 0) process.off('exit', discardAll);
    fs.closeSync(this.#file);
    fs.rmSync(this.#draft, { force: true });
  }
}

let drafts = 0;

function sha1Of(path: string): string {
  const [file, buffer, hash] = [fs.openSync(path, 'r'), Buffer.alloc(READ_BYTES), createHash('sha1')];
  try {
    for (let size; (size = fs.readSync(file, buffer)) > 0; ) hash.update(buffer.subarray(0, size));
    return hash.digest('hex');
  } finally {
    fs.closeSync(file);
  }
}

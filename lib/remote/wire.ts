/** Reads SSH's binary encoding. Past the end it gives zeros and empty strings. */
export class WireReader {
  #rest: Buffer;

  constructor(data: Buffer) {
    this.#rest = data;
  }

  get isAtEnd(): boolean {
    return this.#rest.length === 0;
  }

  number(): number {
    const bytes = this.#take(4);
    return bytes.length === 4 ? bytes.readUInt32BE() : 0;
  }

  string(): Buffer {
    return this.#take(this.number());
  }

  #take(length: number): Buffer {
    const bytes = this.#rest.subarray(0, length);
    this.#rest = this.#rest.subarray(length);
    return bytes;
  }
}

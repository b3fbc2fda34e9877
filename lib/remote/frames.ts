export interface Frame {
  body: Buffer;
  status: number;
}

/** Cuts a byte stream into frames, each ended by a line `MARKER STATUS`. The marker is random, so no data holds it. */
export class FrameReader {
  readonly #separator: Buffer;
  #passed: Buffer[] = [];
  #tail: Buffer = Buffer.alloc(0);

  constructor(marker: string) {
    this.#separator = Buffer.from(`\n${marker} `);
  }

  /** Returns the frames that this chunk completes. */
  push(chunk: Buffer): Frame[] {
    const frames: Frame[] = [];
    let data = Buffer.concat([this.#tail, chunk]);
    for (;;) {
      const start = data.indexOf(this.#separator);
      const end = start === -1 ? -1 : data.indexOf('\n', start + this.#separator.length);
      if (end === -1) {
        // Only the end is searched again, which keeps a large reply linear.
        const searched = start === -1 ? Math.max(0, data.length - this.#separator.length) : start;
        this.#passed.push(data.subarray(0, searched));
        this.#tail = data.subarray(searched);
        return frames;
      }
      frames.push({
        body: Buffer.concat([...this.#passed, data.subarray(0, start)]),
        status: Number(data.toString('latin1', start + this.#separator.length, end)),
      });
      this.#passed = [];
      data = data.subarray(end + 1);
    }
  }
}

import { expect } from 'chai';
import fc from 'fast-check';
import { FrameReader } from '../../lib/remote/frames.ts';

const MARKER = '5f3a9c';
const piece = fc.oneof(
  fc.uint8Array().map((bytes) => Buffer.from(bytes)),
  fc.constantFrom('\n', '\n5f3a9', `x${MARKER} 0\n`, `\n${MARKER}x`).map((text) => Buffer.from(text)),
);
const frame = fc.record({ body: fc.array(piece).map((pieces) => Buffer.concat(pieces)), status: fc.nat(255) });
const encode = ({ body, status }) => Buffer.concat([body, Buffer.from(`\n${MARKER} ${status}\n`)]);

describe('frames', () => {
  it('come out as they went in, however the stream is cut', () => {
    fc.assert(
      fc.property(fc.array(frame), fc.infiniteStream(fc.integer({ min: 1, max: 40 })), (frames, sizes) => {
        const reader = new FrameReader(MARKER);
        const stream = Buffer.concat(frames.map(encode));
        const read = [];
        for (let at = 0; at < stream.length; )
          read.push(...reader.push(stream.subarray(at, (at += sizes.next().value))));
        expect(read).to.eql(frames);
      }),
    );
  });

  it('are never delivered in part', () => {
    fc.assert(
      fc.property(frame, fc.nat(), (whole, cut) => {
        const stream = encode(whole);
        expect(new FrameReader(MARKER).push(stream.subarray(0, cut % stream.length))).to.eql([]);
      }),
    );
  });
});

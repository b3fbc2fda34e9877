import { execFileSync } from 'node:child_process';
import { expect } from 'chai';
import fc from 'fast-check';
import { commandLine, quote } from '../../lib/remote/quote.ts';

const SPECIAL = [...`'"\\$\`!*?~#&|;<>(){}[]= \t\n\r\x1b%-aé`.split(''), '😀', '$(id)', '${x}'];
const word = fc.oneof(
  fc.string({ unit: fc.constantFrom(...SPECIAL) }),
  fc.string({ unit: 'binary' }).filter((text) => !text.includes('\0')),
);

describe('quoting', () => {
  for (const shell of ['sh', 'bash']) {
    it(`hands any words to ${shell} unchanged`, () => {
      fc.assert(
        fc.property(fc.array(word, { minLength: 40, maxLength: 60 }), (words) => {
          const printed = execFileSync(shell, { input: commandLine('printf', '%s\\0', ...words), encoding: 'utf8' });
          expect(printed.split('\0').slice(0, -1)).to.eql(words);
        }),
        { numRuns: 25 },
      );
    });
  }

  it('leaves plain words readable, and never makes an assignment', () => {
    expect(commandLine('a=b', '/etc/a.conf', 22, '')).to.equal(`'a=b' /etc/a.conf 22 ''`);
  });

  it('refuses a NUL, which a shell would drop', () => {
    expect(() => quote('a\0b')).to.throw(RangeError);
  });
});

import { expect } from 'chai';
import { showContents, valueMask } from '../../lib/resources/masking.ts';

const show = (before, after, sensitivity) => showContents(Buffer.from(before), Buffer.from(after), sensitivity);

describe('masking', () => {
  it('hides a secret as typed, percent-encoded and with doubled percent signs, and keeps the rest', () => {
    expect(valueMask(['a@b c'])('407 for a@b c, a%40b%20c and a%%40b%%20c')).to.equal(
      '407 for ********, ******** and ********',
    );
  });

  for (const before of ['', 'a', 'ab', 'user:']) {
    it(`hides a secret inside the base64 of "${before}SECRET!"`, () => {
      const masked = valueMask(['Zq7x-s3cret'])(btoa(`${before}Zq7x-s3cret!`));
      expect(masked).to.include('********');
      expect(
        masked
          .split('********')
          .map((part) => Buffer.from(part, 'base64'))
          .join(),
      ).not.to.include('x-s3c');
    });
  }

  it('hides the login of a URL on both sides of a diff, also one typed without encoding', () => {
    expect(show('http://svc:o@ld@a.test\n', 'http://svc:new@b.test\n', false).diff).to.eql({
      before: 'http://********@a.test\n',
      after: 'http://********@b.test\n',
    });
  });

  it('says so when only a secret differs', () => {
    expect(show('auth_pass old', 'auth_pass new', ['(?<=auth_pass ).*'])).to.eql({ summary: 'only a secret differs' });
  });

  it('shows nothing of a sensitive file, or of one that is not text', () => {
    expect(show('a', 'b', true)).to.eql({ summary: 'content hidden' });
    expect(show('a', 'b\0', false)).to.eql({ summary: 'not text, 1 to 2 bytes' });
  });
});

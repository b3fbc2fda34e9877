import { expect } from 'chai';
import fc from 'fast-check';
import { InputError } from '../../../lib/errors.ts';
import { render } from '../../support/describe.ts';
import { makeAuthority } from '../../support/pki.ts';
import { CONFIG, inventoryOf, MAP } from './support.ts';

const { file: ca } = makeAuthority('CA');
const hostile = fc
  .array(
    fc.oneof(
      fc.constantFrom(
        ...' \t\n\r\0#"\'\\$%{}[]();,<>!*?\u0085\u2028é'.split(''),
        '${HOME}',
        '%[src]',
        '\\x0a',
        ' if ',
        '\nbackend x',
      ),
      fc.stringMatching(/^[a-z.]{1,3}$/),
    ),
    { minLength: 1, maxLength: 4 },
  )
  .map((parts) => parts.join(''));

/** Where a value goes. The harmless one is "x". */
const PLACES = {
  host: (text) => inventoryOf([{ host: `a${text}b.test` }]),
  path: (text) => inventoryOf([{ path: `/${text}x` }]),
  name: (text) => inventoryOf([{ name: `a${text}`, namespace: `b${text}` }]),
  'header name': (text) => inventoryOf([{ requestHeaders: { [`X${text}`]: 'x' } }]),
  'header value': (text) => inventoryOf([{ requestHeaders: { X: `<${text}>` } }], { requestHeaders: { Y: text } }),
  'cookie name': (text) => inventoryOf([{ cookie: { name: text } }]),
  hsts: (text) =>
    inventoryOf([{ tls: { termination: 'edge' }, hsts: text === 'x' ? 'max-age=1' : `max-age=1${text}` }]),
  subdomain: (text) => inventoryOf([{ host: undefined }], { subdomain: `a${text}b.test` }),
  ciphers: (text) => inventoryOf([], { ciphers: `AES${text}` }),
  'subject filter': (text) => inventoryOf([], { mutualTls: { auth: 'required', ca, subjectFilter: text } }),
};

function renderedOrRefused(inventory) {
  try {
    return render(JSON.stringify(inventory))['lb-1'];
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

// What HAProxy's parser goes by: line ends, spaces, quotes, comments, variables, and escapes other than \xNN.
const syntaxOf = (config) => config.replaceAll(/\\x[\da-f]{2}/g, 'x').replaceAll(/[^\s"'#$\\\0]+/g, 'x');

describe('a value of the inventory', () => {
  for (const [place, inventoryWith] of Object.entries(PLACES)) {
    it(`cannot add to HAProxy's syntax as a ${place}`, () => {
      const harmless = renderedOrRefused(inventoryWith('x'));
      fc.assert(
        fc.property(hostile, (text) => {
          const files = renderedOrRefused(inventoryWith(text));
          // A generated host that is no name is rejected, which leaves no route at all.
          if (!files || (harmless[MAP] && !files[MAP])) return;
          expect(syntaxOf(files[CONFIG])).to.equal(syntaxOf(harmless[CONFIG]));
          expect(files[MAP].split('\n')).to.have.length(harmless[MAP].split('\n').length);
          expect(files[MAP]).to.match(/^(public\/[!$-[\]-~]+ [\w:.-]+\n)*$/);
        }),
        { numRuns: Number(process.env.RUNS ?? 40) },
      );
    });
  }

  it('reaches a header as it is, never as an expression', () => {
    fc.assert(
      fc.property(hostile, (text) => {
        const config = renderedOrRefused(PLACES['header value'](text))?.[CONFIG];
        if (!config) return;
        const bytes = /set-header X (\S+)\n/
          .exec(config)[1]
          .replaceAll(/\\x(..)/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
        expect(Buffer.from(bytes, 'latin1').toString()).to.equal(`<${text}>`.replaceAll('%', '%%'));
      }),
      { numRuns: 40 },
    );
  });
});

import { expect } from 'chai';
import fc from 'fast-check';
import { parse, stringify } from 'yaml';
import { parseSource } from '../../lib/document/document.ts';
import { choice, flag, list, mapOf, object, optional, port, secret, text } from '../../lib/document/fields.ts';
import { decodeText } from '../../lib/document/text-file.ts';
import { InputError } from '../../lib/errors.ts';

const schema = object(
  {
    name: optional(text()),
    mode: optional(text()),
    port: optional(port()),
    on: optional(flag()),
    password: optional(secret()),
    kinds: optional(list(choice(['red', 'green'], { aliases: { crimson: 'red' } }), { blankIsAbsent: true })),
    labels: optional(mapOf(text())),
  },
  { allowsAnchorKeys: true },
);

function read(source) {
  const document = parseSource(decodeText(Buffer.from(source)), 'f', schema);
  document.finish();
  return document.data;
}

function refusal(source) {
  try {
    read(source);
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
  throw new Error('it was accepted');
}

describe('reading YAML by its schema', () => {
  it('keeps passwords that look like numbers as they are typed (E09)', () => {
    for (const typed of ['0042e1', '007', '1.10', '0x1F', '1_000', '.inf', 'true', 'null', '12:30', '9'.repeat(30)])
      expect(read(`password: ${typed}`)).to.eql({ password: typed });
  });

  it('keeps a mode and the word no as text (E10)', () => {
    expect(read('mode: 0644\nname: no')).to.eql({ mode: '0644', name: 'no' });
    expect(read('mode: 644\nname: False')).to.eql({ mode: '644', name: 'False' });
  });

  const clean = 'name: a\nport: 22\non: true\nkinds: [red]\nlabels:\n  zone: b\n';
  const utf16 = Buffer.from(`\uFEFF${clean}`, 'utf16le');
  const forms = {
    'a byte order mark': `\uFEFF${clean}`,
    'UTF-16 LE': utf16,
    'UTF-16 BE': Buffer.from(utf16).swap16(),
    CRLF: clean.replaceAll('\n', '\r\n'),
    CR: clean.replaceAll('\n', '\r'),
    'document markers': `---\n${clean}---\n`,
    'a YAML 1.1 directive': `%YAML 1.1\n---\n${clean}`,
    'JSON with tabs': JSON.stringify(parse(clean), undefined, '\t'),
    'a tab after the colon': clean.replaceAll(': ', ':\t'),
    yes: clean.replace('true', 'Yes'),
    'a quoted number': clean.replace('22', '"22"'),
    'one value for a list': clean.replace('[red]', 'red'),
    'another word for a choice': clean.replace('red', 'Crimson'),
    'stray spaces': clean.replace('name: a', 'name : " a "  '),
    'anchors and merge keys': `x-base: &base { name: z, port: 22 }\n<<: *base\n${clean.replace('port: 22\n', '')}`,
  };
  for (const [name, source] of Object.entries(forms)) {
    it(`gives the same data with ${name}`, () => expect(read(source)).to.eql(parse(clean)));
  }

  it('takes an empty section as left out only where that cannot mean removal', () => {
    expect(read('kinds:')).to.eql({});
    expect(refusal('labels:')).to.include('f:1:1: labels: expected a mapping, found nothing');
  });

  const causes = {
    'labels:\n\tzone: b': /^f:2:1: YAML does not allow tabs/,
    'name:\u00A0a\nport: 22': /^f:1:6: a no-break space/,
    'labels:\n\u00A0\u00A0zone: b': /found nothing|no-break/,
    'name: “a”': /^f:1:7: typographic quotes/,
    'password: ‘a b’': /^f:1:11: typographic quotes/,
    'name: a\u200B': /invisible character/,
    '```yaml\nname: a\n```': /^f:1:1: a Markdown fence/,
    '<<<<<<< HEAD\nname: a\n=======\nname: b\n>>>>>>> other': /merge conflict/,
    'name: a\nname: b': /^f:2:1: this key is given twice/,
    'name: a\n---\nname: b': /^f:2:1: a second YAML document/,
    'name: {{ x }}': /Templates are expanded only in playbooks/,
    'name: !!set { a }': /tags are not supported/,
    '{ port:22 }': /Put a space after the colon/,
    'kinds: red, green': /Write several values as a list: \[red, green\]/,
    '# nothing': /^f:1:1: the file is empty/,
    '': /^f:1:1: the file is empty/,
  };
  for (const [source, cause] of Object.entries(causes)) {
    it(`names the cause in ${JSON.stringify(source)}`, () => expect(refusal(source)).to.match(cause));
  }

  it('names a wrong encoding', () => {
    expect(refusal(Buffer.from('name: café', 'latin1'))).to.include('not UTF-8');
    expect(refusal(Buffer.from('name: a', 'utf16le'))).to.include('Save the file as UTF-8');
  });

  it('refuses a password that YAML would cut short, and does not print it', () => {
    for (const start of ['!', '&', '*', '|', '>', '@', '#', '"', '%', ']'])
      expect(refusal(`password: ${start}hunter2 more`), start).not.to.include('hunter2');
    for (const source of ['{ password:hunter2 }', 'password:hunter2', 'labels: http://me:hunter2@host'])
      expect(refusal(source)).not.to.include('hunter2');
  });

  it('reads back any password that a YAML writer quoted', () => {
    fc.assert(
      fc.property(fc.string({ minLength: 1, unit: 'grapheme-ascii' }), (password) => {
        expect(read(stringify({ password }))).to.eql({ password });
      }),
    );
  });

  it('answers any text with data or with placed errors', () => {
    const token = fc.constantFrom(
      ...'name|port|kinds|labels|password|: |- |\n|  |\t|[|]|{|}|,|&a |*a|<<|"|!|? |---|1|>'.split('|'),
    );
    fc.assert(
      fc.property(fc.array(token, { maxLength: 20 }), (tokens) => {
        try {
          expect(read(tokens.join(''))).to.be.an('object');
        } catch (error) {
          if (!(error instanceof InputError)) throw error;
          for (const { place } of error.problems) expect(place).to.match(/^f:[1-9]\d*:[1-9]\d*/);
        }
      }),
      { numRuns: 600 },
    );
  });
});

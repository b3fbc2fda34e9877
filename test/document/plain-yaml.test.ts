import { expect } from 'chai';
import fc from 'fast-check';
import { parseAllDocuments, stringify } from 'yaml';
import { convertDocument } from '../../lib/document/convert.ts';
import { readPlainYaml } from '../../lib/document/plain-yaml.ts';
import { problemsOf } from '../support/describe.ts';

const SAMPLE = `# head
---
top: &shared
  text: two words # comment
  url: http://a.test:80/x#y

list:
- { name: a, servers: ["192.0.2.16:8080", w-1:80], empty: [], none: null, <<: *shared }
-   name: 'b'
    pem: |
      one
      two
    more:
      - *shared
      - &item
        key: "x"
last: |-
  text
`;

const outcomeOf = (document) => {
  try {
    return convertDocument(document, {});
  } catch (error) {
    return error.message;
  }
};

/** Gives whether the text was read at all. */
function expectAgreement(text) {
  const plain = readPlainYaml(text);
  if (!plain) return false;
  const documents = parseAllDocuments(text, { uniqueKeys: false });
  expect(
    documents.map(({ errors }) => errors.map(({ message }) => message)),
    text,
  ).to.eql([[]]);
  expect(outcomeOf(plain), text).to.eql(outcomeOf(documents[0]));
  return true;
}

describe('the fast reader of plain YAML', () => {
  it('gives the values and places that the library gives', () => {
    expect(expectAgreement(SAMPLE)).to.equal(true);
    const { value } = fc.letrec((tie) => ({
      value: fc.dictionary(fc.constantFrom('a', 'key', 'x.y/z'), tie('child'), { minKeys: 1 }),
      child: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom('a b', '/x', '1', 7, true, null, 'a:1', ''),
        tie('value'),
        fc.array(tie('value'), { maxLength: 3 }),
      ),
    }));
    fc.assert(
      fc.property(value, fc.boolean(), (data, indentSeq) => {
        for (const text of [stringify(data, { indentSeq }), JSON.stringify(data), JSON.stringify(data, undefined, 2)])
          expect(expectAgreement(text), text).to.equal(true);
      }),
    );
  });

  it('agrees with the library or gives up, however a file is damaged', () => {
    const piece = fc.constantFrom(
      '',
      '  ',
      '- ',
      ': ',
      ' #',
      '\n ',
      '&a ',
      '*shared',
      '---\n',
      ...' \n\t-:#,[]{}"\'\\|>&*!?%a'.split(''),
    );
    const edits = fc.array(fc.tuple(fc.nat(SAMPLE.length), fc.nat(2), piece), { minLength: 1, maxLength: 3 });
    let read = 0;
    fc.assert(
      fc.property(edits, (list) => {
        read += Number(
          expectAgreement(
            list.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), SAMPLE),
          ),
        );
      }),
      { numRuns: Number(process.env.RUNS ?? 1000) },
    );
    expect(read).to.be.above(50);
  });

  it('places a mistake in a long file', () => {
    const lines = Array.from(
      { length: 2000 },
      (_, index) => `  - { name: n${index}, address: 10.0.${index >> 8}.${index & 255} }\n`,
    );
    expect(problemsOf(`nodes:\n${lines.join('')}  - { name: last, address: nowhere }\n`).join()).to.match(
      /^inventory.yaml:2002:28: nodes\[2000\].address/,
    );
  });
});

import { expect } from 'chai';
import { parseMode } from '../../../../lib/playbook/modules/ansible/attributes.ts';
import { joinParts } from '../../../../lib/playbook/modules/ansible/files/assemble.ts';
import { withBlock } from '../../../../lib/playbook/modules/ansible/files/blockinfile.ts';
import { digestIn } from '../../../../lib/playbook/modules/ansible/files/get-url.ts';
import { withOption } from '../../../../lib/playbook/modules/ansible/files/ini-edit.ts';
import { withLine, withoutLine } from '../../../../lib/playbook/modules/ansible/files/line-edit.ts';
import { replaced } from '../../../../lib/playbook/modules/ansible/files/replace.ts';
import { fileNameOf, parseHead } from '../../../../lib/playbook/modules/ansible/files/request.ts';
import { parseTime } from '../../../../lib/playbook/modules/ansible/files/times.ts';

/** Each edit gives the text, and a second one changes nothing. */
function table(edit, cases) {
  for (const [title, before, options, after] of cases) {
    it(title, () => {
      expect(edit(before, options).text).to.equal(after);
      expect(edit(after, options).text).to.equal(after);
    });
  }
}

describe("Ansible's lineinfile", () => {
  table(withLine, [
    ['creates a file', undefined, { line: 'a' }, 'a\n'],
    ['ends the last line first', 'a', { line: 'b' }, 'a\nb\n'],
    ['replaces the last match', 'k=1\nk=2\n', { regexp: '^k=', line: 'k=3' }, 'k=1\nk=3\n'],
    ['replaces the first match', 'k=1\nk=2\n', { regexp: '^k=', line: 'k=3', firstmatch: true }, 'k=3\nk=2\n'],
    ['takes a search string as it is', 'a.b\naxb\n', { search_string: 'a.b', line: 'a.b=1' }, 'a.b=1\naxb\n'],
    ['leaves a line that is there, though nothing matches', 'x\ny\n', { regexp: '^q', line: 'x' }, 'x\ny\n'],
    ['inserts after the last anchor', 'a\na\nz\n', { insertafter: '^a$', line: 'n' }, 'a\na\nn\nz\n'],
    ['inserts after the first anchor', 'a\na\n', { insertafter: '^a', line: 'n', firstmatch: true }, 'a\nn\na\n'],
    ['inserts before an anchor', 'a\nz\n', { insertbefore: '^z', line: 'n' }, 'a\nn\nz\n'],
    ['inserts at the start', 'a\n', { insertbefore: 'BOF', line: 'n' }, 'n\na\n'],
    ['appends when the anchor is missing', 'a\n', { insertbefore: '^q', line: 'n' }, 'a\nn\n'],
    ['fills in groups', 'p 22\n', { regexp: '^(?P<k>p) (\\d+)$', line: '\\g<k>=\\2', backrefs: true }, 'p=22\n'],
    ['adds nothing with backrefs', 'a\n', { regexp: '^(q)', line: '\\1', backrefs: true }, 'a\n'],
    ['leaves CRLF while nothing changes', 'a\r\n', { line: 'a' }, 'a\r\n'],
  ]);
  table(withoutLine, [
    ['removes every match', 'a1\nb\na2', { regexp: '^a' }, 'b\n'],
    ['removes only the very line', 'a\nab\n', { line: 'a' }, 'ab\n'],
    ['creates no file for a removal', undefined, { line: 'a' }, undefined],
  ]);
});

describe("Ansible's blockinfile", () => {
  const block = (text) => `# BEGIN ANSIBLE MANAGED BLOCK\n${text}\n# END ANSIBLE MANAGED BLOCK\n`;
  table(withBlock, [
    ['appends', 'a', { block: 'x' }, `a\n${block('x')}`],
    ['replaces in place', `${block('x')}z\n`, { block: 'y\n' }, `${block('y')}z\n`],
    ['removes an empty block', `a\n${block('x')}z\n`, { block: '' }, 'a\nz\n'],
    ['takes other marks', '', { block: 'x', marker: '<{mark}>', marker_begin: '$&' }, '<$&>\nx\n<END>\n'],
    ['inserts after the last anchor', 'a\na\nz\n', { block: 'x', insertafter: '^a' }, `a\na\n${block('x')}z\n`],
    ['finds an anchor of two lines', 'a\nb\nc\n', { block: 'x', insertafter: '(?m)a\nb' }, `a\nb\n${block('x')}c\n`],
    [
      'sets it off with blank lines',
      'a\nz\n',
      { block: 'x', insertbefore: 'z', prepend_newline: true, append_newline: true },
      `a\n\n${block('x')}\nz\n`,
    ],
  ]);
});

describe("Ansible's replace", () => {
  table(replaced, [
    ['replaces on every line', 'a=1\nb=1\n', { regexp: '^(\\w)=1$', replace: '\\1=2' }, 'a=2\nb=2\n'],
    ['keeps to a part', 'x[x]x[x]', { regexp: 'x', replace: 'y', after: '\\[', before: '\\]' }, 'x[y]x[x]'],
    ['goes up to the last `before`', 'x\n-x-x', { regexp: 'x', before: '-' }, '\n--x'],
    ['changes nothing without the part', 'x', { regexp: 'x', after: 'q' }, 'x'],
  ]);
});

describe("Ansible's ini_file", () => {
  const k = (values, more = {}) => ({ section: 's', option: 'k', values, ...more });
  table(withOption, [
    ['starts a new file with a blank line', undefined, k(['1']), '\n[s]\nk = 1\n'],
    ['adds before the comments at the end', '[s]\na=1\n\n# c\n[t]\n', k(['1']), '[s]\na=1\nk = 1\n\n# c\n[t]\n'],
    ['takes over a comment, and drops the others', '[s]\n;k=0\nk=2\nkk=3\n', k(['1']), '[s]\nk = 1\nkk=3\n'],
    ['can leave comments', '[s]\n#k=0\n', k(['1'], { modify_inactive_option: false }), '[s]\nk = 1\n#k=0\n'],
    ['adds to other values', '[s]\nk = 0\n', k(['1'], { exclusive: false }), '[s]\nk = 0\nk = 1\n'],
    ['can pass over spaces', '[s]\nk=1\n', k(['1'], { ignore_spaces: true }), '[s]\nk=1\n'],
    ['writes a bare option', '[s]\n', k([], { allow_no_value: true }), '[s]\nk\n'],
    ['writes before all sections', '[s]\n', k(['1'], { section: undefined, no_extra_spaces: true }), 'k=1\n[s]\n'],
    ['removes one value', '[s]\nk=1\nk=2\n', k(['1'], { state: 'absent', exclusive: false }), '[s]\nk=2\n'],
    ['removes a section', '[ s ]\nk=1\n[t]\n', k([], { state: 'absent', option: undefined }), '[t]\n'],
    [
      'picks among sections of one name',
      '[s]\nid=1\n[s]\nid=2\n',
      k(['x'], { section_has_values: [{ option: 'id', values: ['2'] }] }),
      '[s]\nid=1\n[s]\nid=2\nk = x\n',
    ],
  ]);
});

describe("the texts that Ansible's modules for files read", () => {
  it('works symbolic modes out', () => {
    const cases = [
      ['u=rw,go=r', 0o777, false],
      ['u+x', 0o644, false],
      ['a=rX', 0o600, true],
      ['g=u,o-rwx', 0o705, false],
    ];
    expect(cases.map(([typed, from, isFolder]) => parseMode(typed)(from, isFolder))).to.eql([
      0o644, 0o744, 0o555, 0o770,
    ]);
  });

  it('reads times by their format', () => {
    expect(parseTime('202401020304.05', '%Y%m%d%H%M.%S')).to.equal('2024-01-02 03:04:05');
    expect(parseTime('7 March 99', '%d %B %y')).to.equal('1999-3-7 0:0:0');
    expect(parseTime('tomorrow', '%Y')).to.equal(undefined);
  });

  it('joins parts on lines of their own', () => {
    expect(
      String(
        joinParts(
          ['a', 'b\n', 'c'].map((part) => Buffer.from(part)),
          '#\\t',
        ),
      ),
    ).to.equal('a\n#\t\nb\n#\t\nc');
  });

  it('finds a digest in each kind of list', () => {
    const lists = ['AB\n', 'cd  other\nab *./tool\n', 'SHA256 (tool) = ab\n', 'cd  other\n'];
    expect(lists.map((list) => digestIn(list, 'tool'))).to.eql(['ab', 'ab', 'ab', undefined]);
  });

  it('follows redirects to the last answer, and takes no folder from the server', () => {
    const text =
      'HTTP/1.1 302 Found\r\nLocation: /b\r\n\r\nHTTP/2 200 \r\nContent-Disposition: x; filename="../../c"\r\n';
    const { url, status, headers } = parseHead(text, 'http://example.test/a');
    expect([url, status, fileNameOf(url), fileNameOf(url, headers)]).to.eql(['http://example.test/b', 200, 'b', 'c']);
  });
});

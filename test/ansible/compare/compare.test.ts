import { chmodSync, symlinkSync } from 'node:fs';
import { expect } from 'chai';
import { parse } from 'yaml';
import { scratchFolder } from '../../support/scratch.ts';
import { messageDifferences, stateDifferences } from './differences.ts';
import { changedFiles } from './files.ts';
import { sectionsOf } from './judge.ts';
import { withoutSteps, withVerdicts } from './targets/rewrite.ts';

const image = scratchFolder({ 'etc/motd': 'old\n', 'etc/same': 'same\n' });
const stateOf = (upper: string, settings = {}) => ({
  node: { files: changedFiles({ upper, root: image, layers: [image] }), settings },
});
const runOf = (more = {}) => ({ changes: [], messages: [], state: stateOf(scratchFolder()), ...more });
const printing = (...messages: string[]) => runOf({ messages: messages.map((message) => ({ node: 'node', message })) });

describe('the comparison with Ansible', () => {
  it('finds content, modes, links and settings that differ, and passes over logs and untouched copies', () => {
    const first = scratchFolder({ 'etc/motd': 'new\n', 'etc/same': 'same\n', 'etc/key': '', 'var/log/a': 'a' });
    const second = scratchFolder({ 'etc/key': '', 'var/log/b': 'b' });
    chmodSync(`${first}/etc/key`, 0o640);
    chmodSync(`${second}/etc/key`, 0o600);
    symlinkSync('motd', `${second}/etc/link`);
    const owner = `${process.getuid()}:${process.getgid()}`;
    const found = stateDifferences(stateOf(first, { 'package cron': '3.0' }), stateOf(second));
    expect(Object.fromEntries(found.map(({ subject, lines }) => [subject, lines]))).to.eql({
      'package cron': ['-3.0', '+absent'],
      '/etc/key': [`-file 0640 ${owner}`, `+file 0600 ${owner}`],
      '/etc/link': ['-absent', `+link ${owner} to motd`],
      '/etc/motd': ['-new', '+old'],
    });
  });

  it('notices the files that are gone from a folder that was made again', () => {
    const upper = scratchFolder({ 'etc/motd': 'old\n' });
    const files = changedFiles({ upper, root: upper, layers: [image] });
    expect(files).to.have.all.keys('/etc/same');
    expect(files['/etc/same'].after).to.eql({ kind: 'absent' });
  });

  it('compares what debug printed as values', () => {
    const first = printing('a: {"x":1,"y":[2]}', 'b: one');
    expect(messageDifferences(first, printing('b: two', 'a: {"y":[2],"x":1}'))).to.eql([
      { node: 'node', subject: 'debug "b"', lines: ['-one', '+two'] },
    ]);
  });

  it('reports a failure of one side, and a second run that changes something on one side', () => {
    const idle = { runs: [runOf(), runOf()] };
    const titlesOf = (side) =>
      Object.entries(sectionsOf(idle, side)).flatMap(([title, found]) => (found.length > 0 ? title : []));
    expect(titlesOf(idle)).to.eql([]);
    expect(titlesOf({ runs: [runOf({ failure: 'no' })] })).to.eql(['Only one first run fails']);
    const busy = runOf({ changes: [{ node: 'node', task: 'again' }] });
    expect(titlesOf({ runs: [runOf(), busy], laterPlan: busy })).to.eql([
      'Only one second run changes something',
      'The plan after the apply has changes',
    ]);
  });

  it("gives each assert of a target a verdict, and keeps the target's values as they are written", () => {
    const text =
      '- file: { mode: 0644, force: yes }\n- block:\n  - assert:\n      that: x\n- shell: id\n  delegate_to: localhost\n';
    const [file, { block }, local] = parse(withVerdicts(text, 'main.yml'), { version: '1.1' });
    expect(file).to.eql({ file: { mode: 0o644, force: true } });
    expect(block[0]).to.eql({ assert: { that: 'x' }, register: 'verdict_main_yml_3', ignore_errors: true });
    expect(block[1].name).to.equal('verdict main.yml:3');
    expect(local).to.have.all.keys('fail', 'ignore_errors');
  });

  it('takes out only the innermost step at a line', () => {
    const [{ block }] = parse(withoutSteps('- block:\n  - ping:\n  - odd:\n      a: 1\n  - setup:\n', [4]));
    expect(block.map((step) => Object.keys(step)[0])).to.eql(['ping', 'fail', 'setup']);
  });
});

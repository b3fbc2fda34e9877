import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { expect } from 'chai';
import { setVaultPasswordFiles } from '../../../../lib/document/vault.ts';
import { describeOnScratch, errorsOf } from '../../../engine/support/scratch-cluster.ts';
import { scratchFolder } from '../../../support/scratch.ts';
import { useNode } from './support.ts';

describeOnScratch("Ansible's modules that write files", () => {
  const lab = useNode();
  const modeOf = (path) => lab.node.exec(`stat -c %a ${path}`);
  const site = { 'files/site/index': 'home\n', 'files/site/css/main': 'css\n' };
  beforeEach(() => lab.node.write('/srv/d/old', 'old\n', 0o640));

  it('copy keeps the mode of a file, and writes data as JSON', () =>
    lab.roundTrip([{ copy: { dest: '/srv/d/old', content: { a: [true] } } }], {}, () => {
      expect([lab.node.read('/srv/d/old'), modeOf('/srv/d/old')]).to.eql(['{"a": [true]}', '640']);
    }));

  it('copy puts a file into a folder that an earlier step makes, and the plan says so', async () => {
    const tasks = [
      { file: { path: '/srv/new', state: 'directory' } },
      { copy: { src: 'site/index', dest: '/srv/new' } },
    ];
    expect(JSON.stringify(await lab.play(tasks, site, { dryRun: true }))).to.include('/srv/new/index');
    await lab.roundTrip(tasks, site, () => expect(lab.node.read('/srv/new/index')).to.equal('home\n'));
  });

  it('copy takes a folder, or with a slash what is in it', () =>
    lab.roundTrip(
      [{ copy: { src: 'site', dest: '/srv/a', directory_mode: '0700' } }, { copy: { src: 'site/', dest: '/srv/b' } }],
      site,
      () => {
        expect(['a/site/css/main', 'b/index'].map((path) => lab.node.read(`/srv/${path}`))).to.eql(['css\n', 'home\n']);
        expect(modeOf('/srv/a /srv/a/site/css /srv/b')).to.equal('700\n700\n755');
      },
    ));

  it('copy takes a folder and a file of the node', () => {
    lab.node.exec('cd /srv/d && mkdir sub && echo x >sub/x && ln -s old link');
    const copy = (src, dest) => ({ copy: { src, dest, remote_src: true } });
    return lab.roundTrip([copy('/srv/d', '/srv/e'), copy('/srv/d/old', '/srv/twin')], {}, () => {
      expect(lab.node.exec('cd /srv/e/d && cat sub/x ../../twin && readlink link && stat -c %a old')).to.equal(
        'x\nold\nold\n640',
      );
    });
  });

  it('copy replaces a link, unless it is to follow it', () => {
    lab.node.exec('cd /srv && ln -s d/old a && ln -s d/old b');
    return lab.roundTrip(
      [{ copy: { dest: '/srv/a', content: 'a' } }, { copy: { dest: '/srv/b', content: 'b', follow: true } }],
      {},
      () => {
        expect(lab.node.exec('cd /srv && cat a d/old && readlink a b; true')).to.equal('abd/old');
      },
    );
  });

  it('copy leaves a file without `force`, fails without a folder, and names its backup', async () => {
    const copy = (more) => lab.result({ copy: { dest: '/srv/d/old', content: 'new', ...more } });
    expect(await copy({ force: false })).to.include({ changed: false });
    expect((await copy({ dest: '/srv/no/x' })).msg).to.equal('Destination directory /srv/no does not exist');
    expect(lab.node.read((await copy({ backup: true })).backup_file)).to.equal('old\n');
    expect(await copy({ backup: true })).to.not.have.property('backup_file');
  });

  it('copy makes no folder for a file just because a command came first', async () => {
    const tasks = [
      { command: 'true', args: { creates: '/srv/d' } },
      { copy: { dest: '/srv/x', content: '' } },
      { copy: { dest: '/srv/no/x', content: '' } },
    ];
    expect(errorsOf(await lab.play(tasks))).to.include('/srv/no does not exist');
    expect(existsSync(lab.node.path('/srv/no'))).to.equal(false);
  });

  it('copy opens a vaulted file, hides it, and warns that all can read it', async () => {
    setVaultPasswordFiles([`${scratchFolder({ password: 'first-password' })}/password`]);
    const files = { 'files/key': readFileSync(new URL('../../../document/fixtures/vault/whole.yml', import.meta.url)) };
    const report = await lab
      .play([{ copy: { src: 'key', dest: '/srv/key' } }], files)
      .finally(() => setVaultPasswordFiles([]));
    expect([errorsOf(report), modeOf('/srv/key')]).to.eql(['', '644']);
    expect(lab.node.read('/srv/key')).to.not.include('VAULT');
    expect(JSON.stringify(report))
      .to.include('every user can read it')
      .and.not.include(lab.node.read('/srv/key').split('\n')[0]);
  });

  it('template takes other delimiters, line breaks and encodings', () => {
    const options = {
      variable_start_string: '<<',
      variable_end_string: '>>',
      newline_sequence: '\r\n',
      output_encoding: 'cp1252',
    };
    return lab.roundTrip(
      [{ template: { src: 't.j2', dest: '/srv/d', ...options } }],
      { 'templates/t.j2': '€<< 1 + 1 >>{{\n' },
      () => {
        expect(readFileSync(lab.node.path('/srv/d/t.j2'), 'latin1')).to.equal('\x802{{\r\n');
      },
    );
  });

  it('template shows its diff in a plan, though a command is still to come', async () => {
    const tasks = [{ command: 'mkdir /srv/app' }, { template: { src: 't.j2', dest: '/srv/app/conf' } }];
    const files = { 'templates/t.j2': 'port {{ 40 * 2 }}\n' };
    expect(JSON.stringify(await lab.play(tasks, files, { dryRun: true }))).to.include('port 80');
    await lab.apply(tasks, files);
    expect(lab.node.read('/srv/app/conf')).to.equal('port 80\n');
  });

  it('edits of one file build on each other', () => {
    const path = '/srv/d/old';
    const tasks = [
      { replace: { path, regexp: '^old$', replace: '[s]' } },
      { ini_file: { path, section: 's', option: 'quick', value: true } },
      { lineinfile: { path, line: '# top', insertbefore: 'BOF', mode: 'g-r' } },
      { blockinfile: { path, block: 'x', marker: '# {mark}' } },
    ];
    return lab.roundTrip(tasks, {}, () => {
      expect([lab.node.read(path), modeOf(path)]).to.eql(['# top\n[s]\nquick = True\n# BEGIN\nx\n# END\n', '600']);
    });
  });

  it('an edit tells what it did', async () => {
    const edit = (more) => lab.result({ lineinfile: { path: '/srv/d/old', line: 'old', ...more } });
    expect(await edit({ state: 'absent' })).to.include({ changed: true, found: 1, msg: '1 line(s) removed' });
    expect(await edit({ path: '/srv/x' })).to.include({ failed: true, rc: 257 });
  });

  it('assemble sees the parts that earlier steps write', () =>
    lab.roundTrip(
      [{ copy: { dest: '/srv/d/a', content: 'a' } }, { assemble: { src: '/srv/d', dest: '/srv/all', mode: '0600' } }],
      {},
      () => {
        expect(lab.node.read('/srv/all')).to.equal('a\nold\n');
      },
    ));

  it('fetch writes here only in an apply, and keeps a private file private', async () => {
    const task = { fetch: { src: '/srv/d/old', dest: scratchFolder() } };
    const copy = `${task.fetch.dest}/a/srv/d/old`;
    await lab.play([task], {}, { dryRun: true });
    expect(existsSync(copy)).to.equal(false);
    expect([(await lab.result(task)).changed, (await lab.result(task)).changed]).to.eql([true, false]);
    expect([readFileSync(copy, 'utf8'), statSync(copy).mode & 0o777]).to.eql(['old\n', 0o600]);
  });

  it('fetch takes a large file in pieces, and puts it in place only if it is whole', async () => {
    const content = randomBytes((8 << 20) + 5);
    lab.node.write('/srv/large', content, 0o600);
    const folder = scratchFolder({ copy: 'old' });
    const task = { fetch: { src: '/srv/large', dest: `${folder}/copy`, flat: true } };
    const found = () => [readdirSync(folder), statSync(`${folder}/copy`).mode & 0o777];
    const before = found();
    // Another program rewrites the file after each piece.
    lab.node.write('/usr/local/sbin/dd', '#!/bin/sh\n/bin/dd "$@" && echo $$ 1<>/srv/large\n', 0o755);
    expect((await lab.result(task)).msg).to.include('has changed while it was fetched');
    expect([found(), readFileSync(`${folder}/copy`, 'utf8')]).to.eql([before, 'old']);
    lab.node.write('/usr/local/sbin/dd', undefined);
    lab.node.write('/srv/large', content);
    await lab.apply([task]);
    expect([found(), readFileSync(`${folder}/copy`).equals(content)]).to.eql([[['copy'], 0o600], true]);
  });
});

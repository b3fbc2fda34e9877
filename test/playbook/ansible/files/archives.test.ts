import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { describeOnScratch, errorsOf } from '../../../engine/support/scratch-cluster.ts';
import { useNode } from './support.ts';

// Holds d/f[1], with the text "zip".
const ZIP = Buffer.from(
  'UEsDBBQAAAAAAK2InV1GlR1CAwAAAAMAAAAGAAAAZC9mWzFdemlwUEsBAhQDFAAAAAAArYidXUaVHUIDAAAAAwAAAAYAAAAAAAAAAAAAAIABAAAAAGQvZlsxXVBLBQYAAAAAAQABADQAAAAnAAAAAAA=',
  'base64',
);

describeOnScratch("Ansible's unarchive", () => {
  const lab = useNode();
  const unarchive = (more = {}) => ({ unarchive: { src: '/srv/a.tgz', dest: '/srv/to', remote_src: true, ...more } });
  const pack = (text) =>
    lab.node.exec(`cd /srv && mkdir -p src/top/bin && echo ${text} >src/top/bin/tool && ln -sfT bin/tool src/top/link &&
      echo ${text} >'src/top/read me' && tar -czf a.tgz -C src top && rm -r src`);
  beforeEach(() => {
    pack('one');
    lab.node.write('/srv/to/bin/tool', 'old\n', 0o700);
  });

  it('unpacks over what is there, and a rollback brings that back', () =>
    lab.roundTrip(
      [unarchive({ extra_opts: ['--strip-components=1'], mode: '0750', exclude: ['top/read me'] })],
      {},
      () => {
        expect(lab.node.exec('cd /srv/to && ls && cat link && stat -c %a bin bin/tool')).to.equal(
          'bin\nlink\none\n750\n750',
        );
      },
    ));

  it('unpacks an archive of the controller', () => {
    const files = { 'files/a.tgz': readFileSync(lab.node.path('/srv/a.tgz')) };
    return lab.roundTrip([unarchive({ src: 'a.tgz', remote_src: false })], files, () => {
      expect(lab.node.read('/srv/to/top/read me')).to.equal('one\n');
    });
  });

  it('unpacks a zip archive from a URL, and keeps no download', () => {
    lab.node.write('/srv/a.zip', ZIP);
    return lab.roundTrip([unarchive({ src: 'file:///srv/a.zip' })], {}, () => {
      expect(lab.node.read('/srv/to/d/f[1]')).to.equal('zip');
      expect(lab.node.exec('ls /var/lib/provision/downloads')).to.equal('');
    });
  });

  it('is rolled back together with the steps before and after it', async () => {
    const before = lab.snapshot();
    await lab.apply([
      { file: { path: '/srv/new/top', state: 'directory' } },
      { copy: { dest: '/srv/new/own', content: 'own' } },
      { copy: { dest: '/srv/new/top/read me', content: 'overwritten' } },
      { copy: { dest: '/srv/to/bin/tool', content: 'changed', mode: '0600' } },
      unarchive({ dest: '/srv/new' }),
      { lineinfile: { path: '/srv/new/top/bin/tool', line: 'more' } },
      { copy: { dest: '/srv/new/top/bin/beside', content: '' } },
      { file: { path: '/srv/new', recurse: true, mode: 'go-r' } },
      { file: { path: '/srv/to', recurse: true, mode: 'g+w' } },
      { file: { path: '/srv/a.tgz', state: 'absent' } },
    ]);
    expect(errorsOf(await lab.cluster.rollback())).to.equal('');
    expect(lab.snapshot()).to.equal(before);
  });

  it('lists the files, and leaves all as it is for `creates`', async () => {
    expect(await lab.result(unarchive({ creates: '/srv/to/bin' }))).to.include({ changed: false, skipped: true });
    expect((await lab.result(unarchive({ list_files: true, include: ['top/bin'] }))).files).to.eql([
      'top/bin/',
      'top/bin/tool',
    ]);
  });

  it('goes back one version at a time', async () => {
    await lab.result(unarchive());
    pack('second');
    await lab.apply([unarchive()]);
    expect(lab.node.read('/srv/to/top/bin/tool')).to.equal('second\n');
    expect(errorsOf(await lab.cluster.rollback())).to.equal('');
    expect(lab.node.read('/srv/to/top/bin/tool')).to.equal('one\n');
  });

  it('does not let a rollback lose an edit of an unpacked file', async () => {
    await lab.apply([unarchive()]);
    lab.node.exec('sleep 0.05; echo mine >/srv/to/top/bin/tool');
    expect(errorsOf(await lab.cluster.rollback())).to.include('changed by hand');
    expect(lab.node.read('/srv/to/top/bin/tool')).to.equal('mine\n');
  });

  it('undoes itself when tar fails half-way', async () => {
    lab.node.write('/srv/to/top/read me/taken', '');
    const before = lab.snapshot();
    expect(errorsOf(await lab.play([unarchive()]))).to.include('read me');
    expect(lab.snapshot()).to.equal(before);
  });

  it('says what is wrong with a file that is no archive', async () => {
    expect(errorsOf(await lab.play([unarchive({ src: '/srv/to/bin/tool' })]))).to.match(
      /Failed to find handler[^]*Check the archive/,
    );
  });
});

import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect } from 'chai';
import { describeOnScratch, errorsOf } from '../../../engine/support/scratch-cluster.ts';
import { isRoot } from '../../../engine/support/scratch-node.ts';
import { useNode } from './support.ts';

const WITH_CLOCK = { isQuick: false };

describeOnScratch("Ansible's file", () => {
  const lab = useNode(WITH_CLOCK);
  const file = (path, more) => ({ file: { path: `/srv/${path}`, ...more } });
  const stat = (format, paths) => lab.node.exec(`cd /srv && stat -c '${format}' ${paths}`).split('\n');
  beforeEach(() => lab.node.write('/srv/d/old', 'old\n', 0o644));

  it('gives the mode to each folder that it makes, and to no other', () =>
    lab.roundTrip(
      [file('d/a', { state: 'directory', mode: '0700' }), file('d/a/b/c', { state: 'directory', mode: 'o-rx' })],
      {},
      () => {
        expect(stat('%a', 'd d/a d/a/b d/a/b/c')).to.eql(['755', '700', '750', '750']);
      },
    ));

  it('sets the attributes of all in a folder, but not through a link', () => {
    lab.node.exec(`cd /srv && mkdir -m 2755 d/sub && touch 'd/sub/two\nlines' outside && ln -s ../outside d/link`);
    const owner = isRoot ? 'daemon' : 'root';
    return lab.roundTrip([file('d', { recurse: true, mode: 'u=rwX,g=rX,o=', owner })], {}, () => {
      expect(stat('%a %U', 'd d/old d/sub d/sub/* outside')).to.eql([
        ...[750, 640, 750, 640].map((mode) => `${mode} ${owner}`),
        '644 root',
      ]);
    });
  });

  it('makes a hard link', () =>
    lab.roundTrip([file('hard', { state: 'hard', src: '/srv/d/old' })], {}, () =>
      expect(stat('%h', 'hard')).to.eql(['2']),
    ));

  it('puts a link in place of a file or an empty folder only with `force`', async () => {
    lab.node.exec('mkdir /srv/empty');
    const links = (force) => ['d/old', 'empty'].map((path) => file(path, { state: 'link', src: '/srv/d', force }));
    for (const link of links(false)) expect((await lab.result(link)).msg).to.include('refusing to convert');
    await lab.roundTrip(links(true), {}, () =>
      expect(stat('%F', 'd/old empty')).to.eql(['symbolic link', 'symbolic link']),
    );
  });

  it('touches each time, unless the times are given or preserved', async () => {
    const times = { state: 'touch', access_time: 'preserve', modification_time: '202401020304.05' };
    await lab.roundTrip([file('new', times)], {}, () => expect(stat('%y', 'new')[0]).to.match(/^2024-01-02 03:04:05/));
    expect(await lab.result(file('d/old', { ...times, modification_time: 'preserve' }))).to.include({ changed: false });
    expect(await lab.result(file('d/old', { state: 'touch' }))).to.include({ changed: true, size: 4 });
  });

  it('sets the flags of chattr', function () {
    if (lab.node.exec('cd /srv && touch t && chattr +d t 2>&1; rm t') !== '') this.skip();
    const flags = () => lab.node.exec('lsattr /srv/d/old').split(' ')[0];
    return lab
      .roundTrip([file('d/old', { attributes: '+d' })], {}, () => expect(flags()).to.include('d'))
      .then(() => expect(flags()).to.not.include('d'));
  });

  it('removes a file, but no folder that the system needs', async () => {
    await lab.roundTrip([file('d/old', { state: 'absent' })], {}, () =>
      expect(lab.node.read('/srv/d/old')).to.equal(undefined),
    );
    expect(errorsOf(await lab.play([file('', { state: 'absent' })]))).to.include('the system needs /srv');
  });

  it('fails for a missing file, and for a link to nothing', async () => {
    expect((await lab.result(file('x', { mode: '0600' }))).msg).to.equal('file (/srv/x) is absent, cannot continue');
    expect((await lab.result(file('x', { state: 'link', src: 'y' }))).msg).to.include('src file does not exist');
  });
});

describeOnScratch("Ansible's modules that look at files", () => {
  const lab = useNode(WITH_CLOCK);
  const found = async (more) =>
    (await lab.result({ find: { paths: '/srv/d', ...more } })).files
      .map(({ path }) => path.slice('/srv/d/'.length))
      .toSorted();
  beforeEach(() =>
    lab.node.exec(`mkdir -p /srv/d/sub && cd /srv/d && echo 'port 80' >a.conf && echo other >sub/b.conf && touch .hidden &&
      touch -d 2020-01-01 old.log && ln -s a.conf link`),
  );

  it('stat tells a link from what it leads to', async () => {
    const stat = async (path, follow) => (await lab.result({ stat: { path: `/srv/d/${path}`, follow } })).stat;
    expect(await stat('link', false))
      .to.include({ islnk: true, lnk_target: 'a.conf', lnk_source: '/srv/d/a.conf' })
      .and.not.have.property('checksum');
    const checksum = lab.node.exec('sha1sum </srv/d/a.conf').slice(0, 40);
    expect(await stat('link', true)).to.include({ isreg: true, size: 8, mode: '0644', checksum, executable: false });
    expect(await stat('a.conf/below', false)).to.eql({ exists: false });
  });

  it('find goes by name, type, age, size and content', async () => {
    expect(await found({})).to.eql(['a.conf', 'old.log']);
    expect(await found({ patterns: '*.conf,.h*', recurse: true, hidden: true })).to.eql([
      '.hidden',
      'a.conf',
      'sub/b.conf',
    ]);
    expect(await found({ patterns: '[a-l]', use_regex: true, excludes: 'a', file_type: 'any' })).to.eql(['link']);
    expect(await found({ patterns: '[!a]??.*', age: '1w', size: '-1' })).to.eql(['old.log']);
    expect(await found({ contains: 'port \\d+', recurse: true })).to.eql(['a.conf']);
  });

  it('wait_for reads groups from a file, and fails when time is up', async () => {
    const wait = (search_regex) => lab.result({ wait_for: { path: '/srv/d/a.conf', search_regex, timeout: 0 } });
    expect((await wait('^port (?P<n>\\d+)$')).match_groupdict).to.eql({ n: '80' });
    expect((await wait('ready')).msg).to.equal('Timeout when waiting for search string ready in /srv/d/a.conf');
  });

  it('wait_for reads a greeting, and knows an open connection and a closed port', async () => {
    const server = createServer((socket) => socket.on('error', () => {}).write('ready')).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const { port } = server.address();
    const fails = async (more) => (await lab.result({ wait_for: { port, timeout: 0, ...more } })).failed;
    const client = connect(port, '127.0.0.1').resume();
    try {
      expect(await fails({ search_regex: 'rea.y$' })).to.equal(false);
      if (!lab.node.exec('command -v ss || true')) return;
      expect(await fails({ state: 'drained' })).to.equal(true);
      expect(await fails({ state: 'drained', exclude_hosts: '127.0.0.1' })).to.equal(false);
    } finally {
      client.destroy();
      server.close();
    }
    expect(await fails({ state: 'stopped' })).to.equal(false);
  });

  it('tempfile makes a private folder', async () => {
    const result = await lab.result({ tempfile: { path: '/srv', state: 'directory', suffix: '.x' } });
    expect(result).to.include({ changed: true, mode: '0700', state: 'directory' });
    expect(result.path).to.match(/^\/srv\/ansible\.\w{8}\.x$/);
  });
});

import { expect } from 'chai';
import { furtherFacts } from '../../lib/playbook/template/ansible-facts.ts';
import { factsScript, parseFacts } from '../../lib/playbook/template/node-facts/index.ts';
import { describeOnScratch } from '../engine/support/scratch-cluster.ts';
import { newFolder, ScratchNode } from '../engine/support/scratch-node.ts';
import { onScratchNodes, printed } from './ansible/support.ts';

const factsOf = (sources: Record<string, string>) =>
  parseFacts(
    Object.entries(sources)
      .flatMap(([source, text]) => text.split('\n').map((line) => `${source}\0${line}\n`))
      .join(''),
  ) as any;

describe("Ansible's facts", () => {
  const distributions = [
    [
      'ID=debian\nVERSION_ID="12"\nVERSION_CODENAME=bookworm',
      { '/etc/debian_version': '12.11' },
      'Debian|12.11|12|bookworm|Debian|Debian',
    ],
    [
      'ID=ubuntu\nID_LIKE=debian\nVERSION_ID="24.04"\nVERSION_CODENAME=noble',
      { '/etc/debian_version': 'trixie/sid' },
      'Ubuntu|24.04|24|noble|Debian|Debian',
    ],
    [
      'ID="rocky"\nID_LIKE="rhel centos"\nVERSION_ID="9.4"\nVERSION="9.4 (Blue Onyx)"',
      {},
      'Rocky|9.4|9|Blue Onyx|RedHat|RedHat',
    ],
    [
      'ID="centos"\nVERSION_ID="9"',
      { '/etc/redhat-release': 'CentOS Stream release 9' },
      'CentOS|9|9|Stream|RedHat|CentOS',
    ],
    ['ID="sles"\nID_LIKE="suse"\nVERSION_ID="15.6"', {}, 'SLES|15.6|15|6|Suse|SUSE'],
    ['ID=flatcar\nVERSION_ID=4081.2.0', {}, 'Flatcar|4081.2.0|4081|NA|Flatcar|Flatcar'],
  ] as const;
  for (const [release, more, expected] of distributions) {
    it(`know ${expected.split('|')[0]}`, () => {
      const facts = factsOf({ '/etc/os-release': release, ...more });
      const names =
        'distribution distribution_version distribution_major_version distribution_release os_family distribution_file_variety';
      expect(
        names
          .split(' ')
          .map((name) => facts[name])
          .join('|'),
      ).to.equal(expected);
    });
  }

  it('describe each interface, and the one of the default route', () => {
    const facts = factsOf({
      '/sys/class/net/br-a/mtu': '9000',
      '/sys/class/net/br-a/type': '1',
      '/sys/class/net/br-a/address': '02:00:00:00:00:07',
      ip: [
        '1: lo    inet 127.0.0.1/8 scope host lo\\       valid_lft forever',
        '2: br-a    inet 10.1.18.5/20 brd 10.1.31.255 scope global dynamic br-a\\       valid_lft 5sec',
        '2: br-a    inet 10.1.18.6/32 scope global br-a\\       valid_lft forever',
        '2: br-a    inet 10.9.0.1/24 scope global br-a:1\\       valid_lft forever',
        '2: br-a    inet6 fe80::7/64 scope link \\       valid_lft forever',
        '203.0.113.1 via 10.1.16.1 dev br-a src 10.1.18.5 uid 0 \\    cache ',
      ].join('\n'),
    });
    const ipv4 = {
      address: '10.1.18.5',
      broadcast: '10.1.31.255',
      netmask: '255.255.240.0',
      network: '10.1.16.0',
      prefix: '20',
    };
    const device = { macaddress: '02:00:00:00:00:07', mtu: 9000, type: 'ether' };
    expect(facts.default_ipv4).to.eql({ ...ipv4, ...device, gateway: '10.1.16.1', interface: 'br-a', alias: 'br-a' });
    expect(facts.default_ipv6).to.eql({});
    expect(facts.br_a).to.deep.include({
      ...device,
      ipv4,
      ipv6: [{ address: 'fe80::7', prefix: '64', scope: 'link' }],
    });
    expect(facts.br_a.ipv4_secondaries.map(({ address }) => address)).to.eql(['10.1.18.6']);
    expect(facts.br_a_1.ipv4.address).to.equal('10.9.0.1');
    expect(facts.all_ipv4_addresses).to.eql(['10.1.18.5', '10.1.18.6', '10.9.0.1']);
  });

  it('take the whole name from /etc/hosts', () => {
    const named = (hosts) => factsOf({ '/proc/sys/kernel/hostname': 'w-1', '/etc/hosts': hosts });
    expect(named('# 1.1.1.1 w-1\n10.0.0.1 w-1 w-1.corp.test')).to.include({
      fqdn: 'w-1.corp.test',
      domain: 'corp.test',
    });
    expect(named('127.0.0.1 localhost\n')).to.include({ fqdn: 'w-1', domain: '' });
  });

  it('give a mount its size, its UUID and its name with spaces', () => {
    const { mounts } = factsOf({
      mounts: '/dev/mapper/data /srv/my\\040data xfs rw 0 0',
      sizes: '4096 4096 100 40 10 7 /srv/my data',
      links: "'/dev/mapper/data' -> '../dm-0'\n'/dev/disk/by-uuid/abc' -> '../../dm-0'",
    });
    expect(mounts[0]).to.include({ mount: '/srv/my data', uuid: 'abc', size_available: 163_840, inode_used: 3 });
  });

  it('fill in the references of a local INI file, and say when one is broken', () => {
    const local = (text) => factsOf({ locals: '/a.fact', '/a.fact': `[s]\n${text}` }).ansible_local.a;
    expect(local('a = 5%%\nb = %(a)s more')).to.eql({ s: { a: '5%', b: '5% more' } });
    for (const text of ['a = 5%', 'a = %(a)s']) expect(local(text)).to.match(/^error loading facts as ini/);
  });

  it('are assumed to be those of a plain Debian', () => {
    const assumed = furtherFacts.assume({ name: 'a', address: '192.0.2.1' } as any);
    expect(assumed).to.nested.include({ 'default_ipv4.address': '192.0.2.1', 'homes.root': '/root', fqdn: 'a' });
  });
});

describeOnScratch("provision's own playbooks", () => {
  const test = onScratchNodes();

  it('keep the values of their first facts, and get the others', async () => {
    test.node.write('/usr/local/sbin/nproc', '#!/bin/sh\necho 777', 0o755);
    const content = '{{ ansible_facts.processor_vcpus }} {{ ansible_processor_vcpus }} {{ ansible_lo.type }}';
    await test.cluster.apply([{ file: { path: '/srv/own', content } }]);
    expect(test.node.read('/srv/own')).to.equal('777 777 loopback');
    expect(printed(await test.apply([{ debug: { msg: content } }])).join()).to.match(/^(?!777)\d+ \d+ loopback$/);
  });
});

describeOnScratch("the script for Ansible's facts", () => {
  it('reads a node, with its local facts, and runs none of them', async () => {
    const node = await ScratchNode.start({ shared: newFolder() });
    try {
      node.write('/srv/facts/a.fact', '{"list":\n[1]}');
      node.write('/srv/facts/b.fact', '[main]\nKey = x: y\n');
      node.write('/srv/facts/c.fact', '#!/bin/sh\ntouch /srv/ran', 0o755);
      const facts = parseFacts(node.exec(factsScript('/srv/facts'))) as any;
      expect(facts.ansible_local).to.deep.include({ a: { list: [1] }, b: { main: { key: 'x: y' } } });
      expect(node.read('/srv/ran')).to.equal(undefined);
      expect(facts).to.nested.include({ uptime_seconds: 1000, 'lo.type': 'loopback', user_dir: '/root' });
      expect(facts.env.PATH).to.include('/bin');
      expect(Math.abs(Date.parse(facts.date_time.iso8601) - Date.now())).to.be.below(60_000);
    } finally {
      node.stop();
    }
  });
});

import { expect } from 'chai';
import { isRoot } from '../../engine/support/scratch-node.ts';
import { changesOf, describeOnScratch, errorsOf, onScratchNodes, printed } from './support.ts';

const say = (msg) => ({ debug: { msg } });
const FAILING = { command: 'false' };

// Only in the node's own mount namespace: an /etc that can be written, and plain files in place of kernel settings.
const OWN_SYSTEM = `set -e
mkdir -p /srv/etc/skel /srv/etc/modules-load.d /srv/etc/modprobe.d /srv/net/test /srv/home
cp -a /etc/alternatives /etc/pam.d /etc/ld.so.cache /etc/os-release /srv/etc
cd /srv/etc
echo root:x:0:0::/root:/bin/sh >passwd
echo 'root:*:1::::::' >shadow
echo root:x:0: >group
echo 'root:*::' >gshadow
echo 'USERGROUPS_ENAB yes' >login.defs
mount --bind /srv/etc /etc
mount --bind /srv/home /home
mount --bind /srv/net /proc/sys/net`;

describeOnScratch("Ansible's modules for the system", () => {
  const test = onScratchNodes();
  const program = (name, body) => test.node.write(`/usr/local/sbin/${name}`, `#!/bin/sh\n${body}\n`, 0o755);

  /** Applies the steps, and demands that a second run finds nothing, and that a rollback restores what `state` prints. */
  async function roundTrip(steps, state) {
    const before = test.node.exec(state);
    await test.plan(steps);
    expect(test.node.exec(state)).to.equal(before);
    const report = await test.apply(steps);
    const after = test.node.exec(state);
    expect(changesOf(await test.apply(steps))).to.eql([]);
    await test.rollback();
    expect(test.node.exec(state)).to.equal(before);
    return { report, after };
  }

  describe('services', () => {
    const handlers = [{ name: 'restart', service: { name: 'app', state: 'restarted' } }];
    const play = (content) => [
      { hosts: 'all', tasks: [{ copy: { dest: '/srv/app.conf', content }, notify: 'restart' }], handlers },
    ];
    beforeEach(() => test.withUnit());

    it("repeats a handler's restart in a rollback", async () => {
      expect((await roundTrip(play('new'), 'cat /run/app')).after).to.equal('new');
    });

    it('brings the old file and the service back when the restart fails', async () => {
      expect(errorsOf(await test.run(play('broken')))).to.include('Unable to restart service app');
      expect([test.node.read('/srv/app.conf'), test.node.read('/run/app')]).to.eql(['old', 'old']);
    });

    it('lets a restart pass --no-restart only while the unit does not run', async () => {
      const steps = [{ service: { name: 'app', state: 'restarted' } }];
      expect(errorsOf(await test.run(steps, { noRestart: true }))).to.include('--no-restart');
      test.node.write('/run/app', undefined);
      await test.apply(steps, { noRestart: true });
      expect(test.node.read('/run/app')).to.equal('old');
    });

    it('reloads systemd only when it says so, and calls that no change', async () => {
      program(
        'systemctl',
        'case $* in daemon-reload) echo x >>/srv/reloads ;; *NeedDaemonReload*) cat /srv/need ;; is-system*) echo running ;; esac',
      );
      const steps = [{ systemd: { daemon_reload: true }, register: 'done' }, say('{{ done.changed }}')];
      for (const [need, reloads] of [
        ['no', undefined],
        ['yes', 'x\n'],
      ]) {
        test.node.write('/srv/need', `${need}\n`);
        const report = await test.apply(steps);
        expect([changesOf(report), printed(report), test.node.read('/srv/reloads')]).to.eql([[], ['false'], reloads]);
      }
    });
  });

  (isRoot ? describe : describe.skip)('with files of its own in /etc', () => {
    const ACCOUNTS = 'sort /etc/passwd /etc/shadow /etc/group';
    beforeEach(() => void test.node.exec(OWN_SYSTEM));

    it("sets kernel settings, loads the file's other keys, and restores them all", async () => {
      for (const key of ['a', 'b', 'c']) test.node.write(`/srv/net/test/${key}`, '0\n');
      test.node.write('/srv/etc/sysctl.conf', 'net.test.c = 3\nnet.test.gone = 1\n');
      const steps = [
        { sysctl: { name: 'net.test.{{ item }}', value: true }, loop: ['a', 'b'] },
        { sysctl: { name: 'net.test.none', value: 1, ignoreerrors: true } },
      ];
      const { after } = await roundTrip(steps, 'cat /srv/net/test/* /etc/sysctl.conf');
      expect(after).to.equal('1\n1\n3\nnet.test.c=3\nnet.test.gone=1\nnet.test.a=1\nnet.test.b=1\nnet.test.none=1');
      expect(errorsOf(await test.run([{ sysctl: { name: 'net.test.none', value: 1 } }]))).to.include('has no setting');
    });

    it('makes a user with a group, a password and keys, and gives their facts', async () => {
      const user = { name: 'ada', uid: 4200, groups: 'crew', password: '$6$a$b', expires: 86_400 * 3 };
      const steps = [
        { group: { name: 'crew', gid: 4100 } },
        { user: { ...user, generate_ssh_key: true, ssh_key_type: 'ed25519' }, register: 'ada' },
        { authorized_key: { user: 'ada', key: 'ssh-rsa AAAA me' } },
        say('{{ ada.uid }} {{ ada.home }} {{ ada.ssh_public_key.split()[0] }}'),
      ];
      const { after, report } = await roundTrip(
        steps,
        `${ACCOUNTS}; stat -c '%U %a %n' /home/ada/.ssh/* 2>/dev/null; true`,
      );
      expect(after)
        .to.include('crew:x:4100:ada')
        .and.match(/^ada:\$6\$a\$b:\d+:.*:3:$/m);
      expect(after).to.include('ada 600 /home/ada/.ssh/authorized_keys\nada 600 /home/ada/.ssh/id_ed25519');
      expect(printed(report)).to.eql(['4200 /home/ada ssh-ed25519']);
      expect(JSON.stringify(report)).not.to.include('$6$a$b');
    });

    it('gives a file to the user that a keyword names, or a variable, which comes first', async () => {
      const put = (name, more) => ({ copy: { dest: `/srv/${name}`, content: '' }, ...more });
      const steps = [
        { user: { name: '{{ item }}' }, loop: ['ada', 'bob'] },
        put('a', { become_user: 'ada' }),
        put('b', {
          become_user: 'ada',
          become: false,
          vars: { ansible_become: 'yes', ansible_become_user: '{{ "bob" }}' },
        }),
      ];
      await test.apply(steps);
      expect(test.node.exec('stat -c %U /srv/a /srv/b')).to.equal('ada\nbob');
    });

    it("takes back only the last run's change of a user, and brings a removed one back", async () => {
      await test.apply([
        { group: { name: '{{ item }}' }, loop: ['a', 'b'] },
        { user: { name: 'ada', groups: 'a', password: '$6$a$b' } },
      ]);
      const more = { name: 'ada', groups: 'b', append: true, password_lock: true, home: '/home/new', move_home: true };
      const { after } = await roundTrip([{ user: more }], `${ACCOUNTS}; ls /home`);
      expect(after)
        .to.match(/^a:.*:ada$/m)
        .and.match(/^b:.*:ada$/m)
        .and.include('ada:!$6$a$b')
        .and.match(/\nnew$/);
      expect((await roundTrip([{ user: { name: 'ada', state: 'absent' } }], ACCOUNTS)).after).not.to.include('ada');
    });

    it('names a group that is missing, and leaves no user when the transaction fails', async () => {
      expect(errorsOf(await test.run([{ user: { name: 'ada', groups: 'none' } }]))).to.include(
        'Group none does not exist',
      );
      const before = test.node.exec(ACCOUNTS);
      const steps = [{ user: { name: '{{ item }}', uid: 4200 }, loop: ['ada', 'bob'] }];
      expect(errorsOf(await test.run(steps))).to.include('4200');
      expect(test.node.exec(ACCOUNTS)).to.equal(before);
    });

    it('replaces a key pair of another type without showing it, and brings the old one back', async () => {
      test.node.exec("ssh-keygen -q -t ed25519 -N '' -f /srv/key");
      const pair = { path: '/srv/key', type: 'ecdsa', comment: 'a key' };
      const { after, report } = await roundTrip([{ openssh_keypair: pair }], 'cat /srv/key.pub /srv/key');
      expect(after).to.match(/^ecdsa-sha2-nistp256 \S+ a key\n/);
      expect(JSON.stringify(report)).not.to.include('PRIVATE KEY');
      expect(errorsOf(await test.run([{ openssh_keypair: { ...pair, regenerate: 'fail' } }]))).to.include('wrong type');
    });

    it('repairs the public half and the mode of a pair, and keeps its key', async () => {
      const key = test.node.exec(
        "ssh-keygen -q -t ed25519 -N '' -f /srv/key && cut -d ' ' -f 1,2 /srv/key.pub && rm /srv/key.pub",
      );
      const steps = [{ openssh_keypair: { path: '/srv/key', type: 'ed25519', comment: 'new', mode: '0640' } }];
      const { after } = await roundTrip(steps, 'stat -c %a /srv/key; cat /srv/key.pub 2>/dev/null; true');
      expect(after).to.equal(`640\n${key} new`);
    });

    it('mounts, remounts and unmounts, with the table', async () => {
      const entry = { path: '/srv/a b', src: 'tmpfs', fstype: 'tmpfs', state: 'mounted' };
      const state = "cat /etc/fstab 2>/dev/null; findmnt -no VFS-OPTIONS '/srv/a b'; ls /srv";
      const steps = [{ mount: entry }, { copy: { dest: '/srv/a b/file', content: 'x' } }];
      expect((await roundTrip(steps, state)).after).to.match(/^tmpfs \/srv\/a\\040b tmpfs defaults 0 0\nrw/);
      await test.apply([{ mount: entry }]);
      expect((await roundTrip([{ mount: { ...entry, opts: 'noexec' } }], state)).after).to.include('\nrw,noexec');
      expect((await roundTrip([{ mount: { ...entry, state: 'absent' } }], state)).after).not.to.match(/a b|tmpfs/);
    });

    it('loads a module with its parameters, now and at boot', async () => {
      program(
        'modprobe',
        `case $* in *absent*) exit 1 ;; *first-time*) [ ! -e /srv/loaded ] ;; *dry-run* | *show*) ;; --remove*) rm /srv/loaded ;; *) echo "$*" >/srv/loaded ;; esac`,
      );
      const steps = [{ modprobe: { name: 'sample', params: 'n=1', persistent: 'present' } }];
      const { after } = await roundTrip(steps, 'cat /srv/loaded /etc/mod*.d/* 2>/dev/null; true');
      expect(after).to.equal('-- sample n=1\noptions sample n=1\nsample');
      expect(errorsOf(await test.run([{ modprobe: { name: 'absent' } }]))).to.include('Module absent not found');
    });

    it("sets SELinux's mode and a boolean", async () => {
      program('getenforce', 'grep -q 1 /srv/mode && echo Enforcing || echo Permissive');
      program('setenforce', 'echo "$1" >/srv/mode');
      program('getsebool', 'echo "$1 --> $(cat /srv/running)"');
      program('setsebool', '[ "$1" != -P ] || { shift; echo "$2" >/srv/stored; }; echo "$2" >/srv/running');
      program('semanage', 'echo "may   ($(cat /srv/running)  ,  $(cat /srv/stored))  Allow it"');
      test.node.exec('echo 1 >/srv/mode; echo on >/srv/running; echo off >/srv/stored');
      test.node.write('/srv/etc/selinux/config', 'SELINUX=enforcing\nSELINUXTYPE=targeted\n');
      const steps = [
        { selinux: { state: 'disabled' }, register: 'set' },
        { seboolean: { name: 'may', state: true, persistent: true } },
        say('{{ set.reboot_required }} {{ set.policy }}'),
      ];
      const { after, report } = await roundTrip(steps, 'cat /srv/mode /srv/running /srv/stored /etc/selinux/config');
      expect([after, ...printed(report)]).to.eql([
        '0\non\non\nSELINUX=disabled\nSELINUXTYPE=targeted',
        'True targeted',
      ]);
      expect(errorsOf(await test.run([{ selinux: { state: 'enforcing', policy: 'mls' } }]))).to.include(
        'Policy mls does not exist',
      );
    });
  });

  it("keeps a user's jobs, and refuses a rollback that would lose that user's own", async () => {
    program('crontab', 'case $3 in -l) cat /srv/table ;; -r) rm /srv/table ;; -) cat >/srv/table ;; esac');
    const steps = [{ cron: { name: '{{ item }}', job: "echo '{{ item }}'", hour: 3 }, loop: ['a', 'b'] }];
    const { after } = await roundTrip(steps, 'cat /srv/table 2>/dev/null; true');
    expect(after).to.equal("#Ansible: a\n* 3 * * * echo 'a'\n#Ansible: b\n* 3 * * * echo 'b'");
    await test.apply(steps);
    test.node.exec('echo "@daily mine" >>/srv/table');
    expect(errorsOf(await test.cluster.rollback())).to.include('changed by hand');
  });

  it('plans a step whose program an earlier one may bring, and names the package otherwise', async () => {
    const port = { firewalld: { port: '6443/tcp', state: 'enabled' } };
    expect(changesOf(await test.plan([FAILING, port])).at(-1)).to.match(/^unknown firewalld port 6443/);
    expect(errorsOf(await test.run([port]))).to.include('Install the package firewalld');
  });

  it('opens a port of firewalld now and for good', async () => {
    test.node.write('/srv/zones/other', '');
    program(
      'firewall-cmd',
      `where=running; [ "$1" != --permanent ] || { where=permanent; shift; }
file=/srv/zones/$where-\${1#*=}-$(echo "\${2#*=}" | tr / _)
[ "$1" != --list-all-zones ] || printf 'public\\n  target: default\\n  ports: %s\\n' "$(ls /srv/zones | sed -n "s,_,/,; s/^$where-public-//p")"
case $2 in --add*) touch "$file" ;; --remove*) rm "$file" ;; esac`,
    );
    const steps = [
      { firewalld: { zone: 'public', port: '6443/tcp', state: 'enabled', permanent: true, immediate: true } },
    ];
    expect((await roundTrip(steps, 'ls /srv/zones')).after).to.equal(
      'other\npermanent-public-6443_tcp\nrunning-public-6443_tcp',
    );
  });

  it('plans the reboot of a Kubernetes node with a warning', async () => {
    const inventory = { nodes: [{ ...test.cluster.listed[0], roles: ['worker'] }] };
    const plan = await test.plan([{ reboot: { post_reboot_delay: 1 } }], { inventory });
    expect(changesOf(plan)).to.eql(['reboot the node']);
    expect(JSON.stringify(plan.warnings)).to.include('does not move its pods');
  });
});

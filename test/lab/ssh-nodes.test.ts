import { expect } from 'chai';
import { addUser, atTerminal, describeBoth, expectEntered, expectFailure, lab, startSshd } from './ssh-support.ts';

const NOISE = `echo 'Welcome, $USER'; printf 'no newline'; echo warning >&2`;
const PASSWORD = `p'a"s $(s) \\wörd`;
const SET_PASSWORD = `chpasswd <<END\n$user:${PASSWORD.replaceAll(/[$\\]/g, '\\$&')}\nEND`;
const FRENCH = 'SetEnv LANG=fr_FR.UTF-8 LC_ALL=fr_FR.UTF-8 LANGUAGE=fr';
const FISH = `usermod -s /usr/bin/fish $user; mkdir -p .config/fish; echo 'echo hello; echo fish >&2' >.config/fish/config.fish`;

describe('SSH to unusual nodes', () => {
  before(async () => {
    await lab.reset(['lb-1']);
    await lab.exec(
      'lb-1',
      `set -e
      for package in /opt/shells/*.deb; do dpkg-deb -x "$package" /run/shells; done
      tar -cC /run/shells . | tar -xC / --keep-directory-symlink --no-overwrite-dir
      ldconfig
      cp -r /usr/lib/locale/C.utf8 /usr/lib/locale/fr_FR.utf8
      for folder in /tmp /var/tmp /dev/shm; do mount -t tmpfs -o noexec tmpfs $folder; done
      mount -o remount,noexec /run`,
    );
  });
  after(() => lab.reset(['lb-1']));

  describeBoth('with noexec temporary folders', ({ plan, expectApplied, inventoryOf }) => {
    it('applies with a sudo password, a noisy fish, French and MaxSessions 1 together', async () => {
      const user = await addUser(`${FISH}\n${SET_PASSWORD}`, 'ALL');
      const { port } = await startSshd([FRENCH, 'MaxSessions 1', 'Banner /etc/issue']);
      await expectApplied({ user, port, sudoPassword: PASSWORD });
    });

    it('asks for the sudo password with --ask-sudo-password', async () => {
      const dialogue = [[/sudo password:/, lab.sudoPassword]];
      const result = await atTerminal('plan --ask-sudo-password', inventoryOf({ user: 'asksudo' }), dialogue);
      expectEntered(result);
      expect(result.all).not.to.include(lab.sudoPassword);
    });

    it('names the sudoers line that lifts requiretty, and that line works', async () => {
      const user = await addUser('echo "Defaults:$user requiretty" >>/etc/sudoers.d/$user');
      const refused = await plan({ user });
      expectFailure(refused, /sudo demands a terminal \(requiretty\)/);
      await lab.exec('lb-1', `cat >>/etc/sudoers.d/${user}`, {
        input: `${/"(Defaults.*)"/.exec(refused.stderr)[1]}\n`,
      });
      expectEntered(await plan({ user }));
    });

    describe('[long]', () => {
      it('applies through a noisy bash', async () => {
        await expectApplied({ user: await addUser(`cat >.bashrc <<'END'\n${NOISE}\nEND`) });
      });

      it('applies through tcsh', async () => {
        await expectApplied({ user: await addUser('usermod -s /usr/bin/tcsh $user; echo "echo hi" >.cshrc') });
      });

      it('applies where sudo uses a terminal of its own and records the output', async () => {
        await expectApplied({ user: await addUser('echo "Defaults:$user use_pty,log_output" >>/etc/sudoers.d/$user') });
      });

      it('understands a refusal on a node that speaks French', async () => {
        const french = await lab.exec('lb-1', 'LC_ALL=fr_FR.UTF-8 runuser -u asksudo -- sudo -n true', {
          reject: false,
        });
        expect(french.stderr).to.include('mot de passe');
        const { port } = await startSshd([FRENCH]);
        expectFailure(await plan({ user: 'asksudo', port }), /without a password/, /--ask-sudo-password/);
      });

      it('tries a wrong sudo password once', async () => {
        const user = await addUser(
          `${SET_PASSWORD}\necho "Defaults:$user logfile=/run/$user.log" >>/etc/sudoers.d/$user`,
          'ALL',
        );
        expectFailure(await plan({ user, sudoPassword: 'wrong\nworse\nworst' }), /sudo refused the password/);
        const log = `until grep -o '[0-9] incorrect' /run/${user}.log; do sleep 0.1; done`;
        expect((await lab.exec('lb-1', `timeout 20 sh -c "${log}"`)).stdout).to.equal('1 incorrect');
      });

      it('sends no password where sudo asks for none', async () => {
        expectEntered(await plan({ sudoPassword: 'exit 1' }));
      });

      it('answers a prompt that sudo has wrapped in words of its own, as sudo-rs does', async () => {
        const wrapper = `#!/bin/sh\nprompt=$3; shift 3; exec /usr/bin/sudo -S -p "[sudo: $prompt] Password: " "$@"`;
        const setUp = `mkdir bin; cat >bin/sudo <<'END'\n${wrapper}\nEND\nchmod +x bin/sudo; echo 'PATH=~/bin:$PATH' >.bashrc`;
        expectEntered(await plan({ user: await addUser(`${setUp}\n${SET_PASSWORD}`, 'ALL'), sudoPassword: PASSWORD }));
      });

      it('reports a sudo right that covers other commands only', async () => {
        const user = await addUser(SET_PASSWORD, '/usr/bin/id');
        expectFailure(await plan({ user, sudoPassword: PASSWORD }), /has no sudo right to start a shell/);
      });

      it('reports a node without sudo', async () => {
        const user = await addUser(`mkdir bin; ln -s /usr/bin/env bin; echo 'PATH=~/bin' >.bashrc`);
        expectFailure(await plan({ user }), /sudo is not installed/);
      });

      it('reports an expired password, an account without a shell, and a server without sessions', async () => {
        expectFailure(await plan({ user: await addUser('chage -d 0 $user') }), /password of \w+ has expired/);
        const user = await addUser('usermod -s /bin/false $user');
        expectFailure(await plan({ user }), /no root shell could be started \(exit status 1\)/);
        expectFailure(await plan({ port: (await startSshd(['MaxSessions 0'])).port }), /started no session/);
      });
    });
  });
});

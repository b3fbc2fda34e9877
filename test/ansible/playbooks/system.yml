# For `npm run compare -- test/ansible/playbooks/system.yml --ignore 'id_ed25519|/srv/key|pam.d/sample|crontabs/old'`.
# Those files hold a random key or the time. It sets only sysctls of the node's network, and mounts only in the node.
- hosts: all
  become: true
  gather_facts: false
  vars:
    key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIFirstFirstFirstFirstFirstFirstFirstFirstFir
    other_key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOtherOtherOtherOtherOtherOtherOtherOtherOth
  tasks:
    - service: { name: one, state: started, enabled: true, daemon_reload: true }
      register: one
    - systemd: { name: two, state: stopped, enabled: false, masked: true }
    - systemd_service: { name: three.service, masked: false, enabled: true, state: started }
      register: three
    - systemd: { name: one-alias }
      register: shown
    - service: { name: waiting, state: started }
    - service: { name: nowhere, state: stopped }
      register: nowhere
      ignore_errors: true
    - debug:
        msg:
          - "{{ [one.changed, one.state, one.enabled, one.name, three.changed] }}"
          - "{{ [shown.status.ActiveState, shown.status.Id, nowhere.failed, nowhere.msg] }}"

    - ansible.posix.sysctl:
        { name: "{{ item.key }}", value: "{{ item.value }}", sysctl_file: /etc/sysctl.d/70-mine.conf }
      loop:
        - { key: net.ipv4.tcp_fin_timeout, value: 43 }
        - { key: net.ipv4.ip_forward, value: true }
        - { key: net.ipv4.ip_local_port_range, value: 20000 60000 }
      register: settings
      notify: restart one
    - ansible.posix.sysctl:
        { name: net.ipv4.tcp_keepalive_intvl, state: absent, sysctl_file: /etc/sysctl.d/71-other.conf }
    - ansible.posix.sysctl: { name: net.ipv4.tcp_retries2, value: 9, reload: false }
    - ansible.posix.sysctl: { name: net.ipv4.tcp_retries1, value: 4, reload: false, sysctl_set: true }
    - ansible.posix.sysctl: { name: net.nothing.here, value: 1, reload: false, ignoreerrors: true }
    - debug: { msg: "{{ settings.results | map(attribute='changed') | list }}" }

    - group: { name: crew, gid: 4100 }
      register: crew
    - group: { name: spare, state: absent }
    - user:
        name: ada
        uid: 4200
        groups: crew,adm
        comment: Ada L.
        shell: /bin/bash
        home: /srv/homes/ada
        password: $6$salt$IxDD3jeSOb5eB1CX5LBsqZFVkJdido3OUILO5Ifz5iwMuTS4XMS130MTSuDDl3aCI6WouIL9AjRbLCelDCy.g.
        password_lock: true
        password_expire_max: 90
        expires: 2529881062
        generate_ssh_key: true
        ssh_key_type: ed25519
      register: ada
    - user: { name: robot, system: true, create_home: false, group: crew }
    - user: { name: old, groups: [crew], append: true, home: /srv/old, move_home: true, password: "*" }
      register: old
    - user: { name: gone, state: absent, remove: true }
    - ansible.posix.authorized_key:
        { user: ada, key: "{{ key }} first\n{{ other_key }}", key_options: 'no-pty,from="192.0.2.1,192.0.2.2"' }
    - ansible.posix.authorized_key: { user: old, key: "{{ key }}", comment: mine, exclusive: true }
      register: authorized
    - community.crypto.openssh_keypair: { path: /srv/key, type: ecdsa, comment: a key, owner: ada }
      register: pair
    - debug:
        msg:
          - "{{ [crew.changed, crew.gid, ada.changed, ada.uid, ada.group, ada.home, ada.groups, ada.ssh_key_file] }}"
          - "{{ [ada.ssh_public_key.split()[2], ada.ssh_fingerprint.split()[-1], old.changed, old.home, old.shell] }}"
          - "{{ [authorized.keyfile, pair.changed, pair.size, pair.type, pair.comment, pair.public_key.split() | length] }}"

    - community.general.timezone: { name: Europe/Paris }
    - hostname: { name: renamed.example.test }
    - debug: { msg: "{{ ansible_facts.hostname }} {{ ansible_facts.nodename }}" }
    - community.general.locale_gen: { name: de_CH.UTF-8 }
    - community.general.alternatives: { name: greeter, link: /usr/local/bin/greeter, path: /bin/true, priority: 20 }
    - community.general.alternatives: { name: greeter, path: /bin/echo, priority: 30, state: present }
    - community.general.pam_limits: { domain: "*", limit_type: soft, limit_item: nofile, value: 4096, comment: more }
    - community.general.pam_limits: { domain: "*", limit_type: soft, limit_item: nofile, value: 1024, use_max: true }
      register: limit
    - community.general.pamd:
        name: sample
        type: auth
        control: "[success=1 default=ignore]"
        module_path: pam_unix.so
        state: args_present
        module_arguments: try=2 audit
    - community.general.pamd:
        {
          name: sample,
          type: auth,
          control: required,
          module_path: pam_env.so,
          state: after,
          new_type: auth,
          new_control: optional,
          new_module_path: pam_faildelay.so,
          module_arguments: delay=1,
        }
    - cron: { name: nightly, user: old, job: /bin/true, hour: 3, minute: "*/5" }
    - cron: { name: MAILTO, user: old, env: true, job: "" }
      register: table
    - cron: { name: at boot, cron_file: sample, user: root, special_time: reboot, job: /bin/true, disabled: true }
    - command: sh -c "grep -v '^# Updated by Ansible' /etc/pam.d/sample; crontab -u old -l"
      changed_when: false
      register: texts
    - debug: { msg: "{{ [limit.changed, limit.msg, table.changed, table.jobs, table.envs] + texts.stdout_lines }}" }

    - ansible.posix.mount: { path: /srv/my scratch, src: tmpfs, fstype: tmpfs, opts: "size=2m,noexec", state: mounted }
    - ansible.posix.mount: { path: /srv/bound, src: /srv/source, fstype: none, opts: bind, state: mounted }
    - ansible.posix.mount: { path: /srv/was, src: tmpfs, fstype: tmpfs, opts: "size=3m,nodev", state: mounted }
    - ansible.posix.mount: { path: /srv/later, src: tmpfs, fstype: tmpfs, boot: false, state: present }
    - ansible.posix.mount: { path: swap, fstype: swap, state: absent }
    - command: sh -c "findmnt -rn -o TARGET,VFS-OPTIONS | grep ^/srv/; df --output=size /srv/was"
      changed_when: false
      register: mounts
    - systemd: { daemon_reload: true }
      register: reloaded
    - debug: { msg: "{{ mounts.stdout_lines + [reloaded.changed] }}" }

    - community.general.ufw: { rule: allow, port: "{{ item }}", proto: tcp, comment: for tests }
      loop: [22, "2379:2381"]
      register: rules
    - community.general.ufw: { rule: deny, src: 198.51.100.0/24, insert: 1 }
    - community.general.ufw: { rule: allow, port: 99, delete: true }
      register: deleted
    - community.general.ufw: { default: reject, direction: routed }
    - debug: { msg: "{{ [rules.changed, deleted.changed, deleted.msg] }}" }
  handlers:
    - name: restart one
      service: { name: one, state: restarted }

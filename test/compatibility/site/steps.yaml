# Every kind of step. Each edition has other contents, and the edition "broken" fails after it has written them.
name: steps
defaults:
  edition: one

plays:
  - hosts: w-1
    tasks:
      - reboot: { only_if: test -e /run/reboot-required, hooks: false, drain: false }
      - assert: { that: facts.memory_mb > 0 }
      - package: { name: socat }
      - user: { name: app, uid: 1500, shell: /usr/sbin/nologin, create_home: false }
      - kernel-module: { name: dummy }
      - sysctl: { name: net.ipv4.tcp_keepalive_time, value: 600 }
      - directory: { path: /opt/app, mode: "0750", owner: app }
      - link: { path: /opt/app/settings, src: /etc/app.conf }
      - file: { path: /etc/obsolete.conf, state: absent }
      - file:
          path: /etc/systemd/system/app.service
          content: |
            [Service]
            ExecStart=/bin/sleep infinity
            [Install]
            WantedBy=multi-user.target
      - service: { name: app, state: started, enabled: true }
      - name: make a key
        command: { cmd: echo made >/opt/app/key, creates: /opt/app/key, undo: rm /opt/app/key }
      - wait-for: { path: /opt/app/key, timeout: 5 }

  - hosts: w-1
    tags: settings
    tasks:
      - file: { path: /etc/app.conf, content: "edition={{ edition }}\n" }
        validate: grep -q ^edition= %s
        notify: [restart app, try the settings]
      - template: { path: /opt/app/banner, src: banner.j2, mode: "0640", owner: app }
      - file: { path: /opt/app/token, content: "{{ token }}-{{ edition }}\n" }
      - line: { path: /etc/shared.conf, regexp: ^edition=, line: "edition={{ edition }}" }
      - block: { path: /etc/shared.ini, content: "edition={{ edition }}\n" }
    handlers:
      - name: try the settings
        command: { cmd: "! grep -q broken /etc/app.conf" }

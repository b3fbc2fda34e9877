# The modules for files. Each step registers its result, and the last prints what both tools must agree on.
- hosts: all
  gather_facts: false
  vars:
    top: /srv/files
    ports: [80, 443]
    keys: [changed, failed, dest, path, mode, owner, group, state, checksum, found, matched, rc]
  tasks:
    - file: { path: "{{ top }}/a/b", state: directory, mode: "0750", group: daemon }
      register: r_folder
    - file: path={{ top }}/shared state=directory mode=u=rwx,g=rwxs,o=rx group=daemon

    - copy: { dest: "{{ top }}/text", content: "one\ntwo\n", mode: 0640, owner: daemon }
      register: r_text
    - copy: { dest: "{{ top }}/data.json", content: { b: [1, true], a: null } }
    - copy: { dest: "{{ top }}/shared/new", content: 5 }
    - copy: { dest: "{{ top }}/text", content: other, force: false }
    - copy: { src: site/run, dest: "{{ top }}/a", mode: preserve }
      register: r_into
    - copy: { src: site/index.html, dest: "{{ top }}/made/deep/", directory_mode: "0711", owner: daemon }
    - copy: { src: site, dest: "{{ top }}/whole", directory_mode: "0750", mode: "0600" }
    - copy: { src: site/, dest: "{{ top }}/inside" }
    - copy: { src: "{{ top }}/text", dest: "{{ top }}/twin", remote_src: true }
      register: r_twin
    - copy: { src: "{{ top }}/whole/site", dest: "{{ top }}/again", remote_src: true, group: daemon }
    - copy: { dest: "{{ top }}/no/folder", content: x }
      register: r_nowhere
      ignore_errors: true

    - template: { src: ports.conf.j2, dest: "{{ top }}/ports.conf", validate: "grep -q 443 %s" }
      register: r_template
    - template: { src: ports.conf.j2, dest: "{{ top }}/a/", lstrip_blocks: true, newline_sequence: "\r\n" }
    - template:
        {
          src: ports.conf.j2,
          dest: "{{ top }}/square",
          variable_start_string: "[[",
          variable_end_string: "]]",
          trim_blocks: false,
        }

    - file: { path: "{{ top }}/link", src: text, state: link }
      register: r_link
    - file: { path: "{{ top }}/dangling", src: nothing, state: link, force: true, follow: false, owner: daemon }
    - copy: { dest: "{{ top }}/was-file", content: x, force: false }
    - file: { path: "{{ top }}/was-file", src: "{{ top }}/twin", state: link, force: true }
    - file: { path: "{{ top }}/through", src: "{{ top }}/data.json", state: link }
    - copy: { dest: "{{ top }}/through", content: "{}\n", follow: true }
    - file: { path: "{{ top }}/was-link", src: text, state: link, force: true }
    - copy: { dest: "{{ top }}/was-link", content: "own\n" }
    - file: { path: "{{ top }}/hard", src: "{{ top }}/square", state: hard }
      register: r_hard
    - file:
        { path: "{{ top }}/stamp", state: touch, mode: "u=rw,go=", modification_time: preserve, access_time: preserve }
      register: r_touch
    - file: { path: "{{ top }}/stamp", mode: g+r, modification_time: "202401020304.05" }
    - file: { path: "{{ top }}/inside", state: directory, recurse: true, owner: daemon, mode: "u=rwX,g=rX,o=" }
      register: r_recurse
    - file: { path: "{{ top }}/missing", mode: "0600" }
      register: r_missing
      ignore_errors: true
    - file: { path: "{{ top }}/gone/x", state: directory }
    - file: { path: "{{ top }}/gone", state: absent }
      register: r_absent

    - lineinfile: { path: "{{ top }}/lines", line: "{{ item }}", create: true, mode: "0600" }
      loop: [Port 22, "# keys", End]
    - lineinfile: { path: "{{ top }}/lines", regexp: '^Port (\d+)$', line: 'Port \g<1>0', backrefs: true }
      register: r_line
    - lineinfile: { path: "{{ top }}/lines", line: Key a, insertafter: "^# keys", backup: false }
    - lineinfile: { path: "{{ top }}/lines", line: First, insertbefore: BOF }
    - lineinfile: { path: "{{ top }}/lines", search_string: nd, state: absent }
      register: r_unline
    - lineinfile: { path: "{{ top }}/missing", line: x }
      register: r_noline
      ignore_errors: true
    - blockinfile: { path: "{{ top }}/lines", block: "a\nb", insertbefore: ^Key, prepend_newline: true }
      register: r_block
    - blockinfile: { path: "{{ top }}/blocks", block: c, marker: "<!-- {mark} -->", create: true }
    - replace: { path: "{{ top }}/lines", regexp: "^([ab])$", replace: '\1\1', after: BEGIN, before: END }
      register: r_replace
    - community.general.ini_file: "{{ item | combine({'path': top ~ '/app.ini'}) }}"
      loop:
        - { section: main, option: debug, value: true }
        - { section: main, option: peer, values: [a, b] }
        - { section: main, option: peer, value: c, exclusive: false }
        - { section: more, option: quick, allow_no_value: true }
        - { option: top, value: 1, no_extra_spaces: true }
    - community.general.ini_file: { path: "{{ top }}/app.ini", section: main, option: debug, state: absent }
      register: r_ini
    - assemble: { src: "{{ top }}/whole/site", dest: "{{ top }}/joined", delimiter: "--" }
      register: r_joined

    - command: tar -czf {{ top }}/site.tgz --mtime=2020-01-01 --sort=name -C {{ top }}/whole site
      args: { creates: "{{ top }}/site.tgz" }
    - get_url: { url: "file://{{ top }}/site.tgz", dest: "{{ top }}/a/b/got.tgz", mode: "0600" }
    - get_url: { url: "file://{{ top }}/text", dest: "{{ top }}/a/b", checksum: "sha1:{{ r_text.checksum }}" }
    - get_url:
        {
          url: http://192.0.2.1/tool,
          dest: "{{ top }}/tool",
          checksum: "sha256:http://192.0.2.1/tool.sha256",
          mode: a+x,
        }
      register: r_download
    - uri: { url: http://192.0.2.1/tool, return_content: true }
      register: page
    - uri: { url: http://192.0.2.1/nothing }
      register: no_page
      ignore_errors: true
    - unarchive: { src: "{{ top }}/site.tgz", dest: "{{ top }}/made", remote_src: true, list_files: true }
      register: r_unpacked
    - unarchive:
        {
          src: "{{ top }}/site.tgz",
          dest: "{{ top }}/a/b",
          remote_src: true,
          mode: "0755",
          owner: daemon,
          extra_opts: [--strip-components=1],
          exclude: [site/run],
        }
    - wait_for: { path: "{{ top }}/lines", search_regex: "^Key (?P<name>.)", timeout: 2 }
      register: waited
    - wait_for: { port: 22, search_regex: SSH, timeout: 2 }
    - wait_for: { port: 9, state: stopped, timeout: 2 }
    - tempfile: { state: directory, suffix: .x }
      register: temporary
    - file: { path: "{{ temporary.path }}", state: absent }

    - stat: { path: "{{ top }}/{{ item }}" }
      loop: [text, link, dangling, a, missing, hard]
      register: stats
    - stat: { path: "{{ top }}/stamp" }
      register: stamp
    - find: { paths: "{{ top }}", patterns: "*.html,r?n", recurse: true, excludes: "x*", get_checksum: true }
      register: r_found
    - find: { paths: ["{{ top }}"], contains: "port 4", size: -1k, age: -1d }
      register: r_contains
    - find: { paths: "{{ top }}", file_type: link }
      register: r_links

    - debug:
        msg: "{{ lookup('vars', item) | dict2items | selectattr('key', 'in', keys) | items2dict }}"
      loop: "{{ query('varnames', '^r_') | sort }}"
    - debug:
        msg: "{{ item.stat | dict2items | rejectattr('key', 'search', 'time$|^inode|^dev$|^version|^block|^attr') | items2dict }}"
      loop: "{{ stats.results }}"
      loop_control: { label: "{{ item.item }}" }
    - debug:
        msg:
          - "{{ [r_nowhere, r_missing, r_line, r_unline, r_noline, r_block, r_replace, r_ini] | map(attribute='msg') }}"
          - "{{ [stamp.stat.mtime, waited.match_groupdict, temporary.mode, temporary is changed, r_unpacked.files] }}"
          - "{{ (r_found.files + r_contains.files + r_links.files) | map(attribute='path') | sort }}"
          - "{{ r_found.files | map(attribute='checksum') | sort }}"
          - "{{ [page.status, page.content, page.redirected, page is changed, no_page.status, no_page.msg] }}"

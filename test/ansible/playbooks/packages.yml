# The modules for packages, repositories and facts, for `npm run compare`.
# Leave out gpg's own files with --ignore 'lab.gpg|.gnupg'.
- hosts: all
  become: true
  vars:
    docker: http://192.0.2.1/docker/linux/debian
    steady: >-
      architecture apparmor default_ipv4 default_ipv6 all_ipv4_addresses distribution distribution_version
      distribution_major_version distribution_minor_version distribution_release distribution_file_variety os_family
      dns domain fqdn hostname nodename kernel kernel_version lo lsb memtotal_mb pkg_mgr processor processor_cores
      processor_count processor_vcpus processor_nproc selinux service_mgr system fips cmdline user_id user_dir user_shell
      userspace_bits virtualization_type virtualization_role product_name system_vendor
  tasks:
    - debug:
        msg: "{{ item }} {{ ansible_facts[item] | to_json(sort_keys=true) }}"
      loop: "{{ steady.split() }}"
    - debug:
        msg:
          - "{{ ansible_interfaces | sort }} {{ ansible_eth0.ipv4 | dictsort }} {{ ansible_env.HOME }} {{ ansible_env.SUDO_USER }}"
          - "{{ ansible_date_time | sort }} {{ ansible_python.version.minor }} {{ ansible_local }}"
          - "{{ ansible_mounts | map(attribute='mount') | sort }}"

    - apt: { update_cache: true, cache_valid_time: 3600 }
    - apt: { name: [tree, "hel?o"], install_recommends: false }
      register: installed
    - apt: { name: [nowhere, logrotate], state: absent, purge: true }
      register: removed
    - apt: { name: nowhere }
      register: unknown
      when: installed.changed
      ignore_errors: true
    - apt: { name: cron, policy_rc_d: 101 }
    - package: { name: ca-certificates, state: latest }
    - apt: { name: lab-sample=1.*, allow_downgrade: true }
    - dpkg_selections: { name: lab-sample, selection: hold }
      register: selected
    - apt: { name: lab-sample, state: latest }
      register: held
      when: installed.changed
      ignore_errors: true
    - apt: { upgrade: safe }
      register: upgraded
    - debconf: { name: lab-sample, question: lab-sample/colours, vtype: multiselect, value: [red, blue] }
    - debconf: { name: lab-sample }
      register: answers
    - debug:
        msg:
          - "{{ installed.changed }} {{ removed.changed }} {{ unknown is failed }} {{ held is failed }} {{ upgraded.changed }}"
          - "{{ selected.before }} {{ selected.after }} {{ answers.current }}"

    - apt: { name: [python3-debian, gnupg], install_recommends: false }
    - deb822_repository:
        name: Docker of_the lab
        uris: "{{ docker }}"
        suites: "{{ ansible_distribution_release }}"
        components: [stable]
        signed_by: "{{ docker }}/gpg"
        by_hash: false
      register: source
    - apt: { update_cache: true }
      when: source.changed
    - apt: { name: docker-ce-cli }
    - apt_key: { url: "{{ docker }}/gpg", keyring: /etc/apt/trusted.gpg.d/lab.gpg }
      register: key
    - apt_repository: { repo: "deb-src  [trusted=yes] http://192.0.2.1/other ./ # a comment", update_cache: false }
      register: listed
    - yum_repository:
        {
          name: lab,
          description: The lab,
          baseurl: [http://a.test/1, http://a.test/2],
          gpgcheck: false,
          reposdir: /opt,
          exclude: [a, b],
        }
    - debug:
        msg: "{{ source.repo }} {{ source.key_filename }} {{ key.changed }} {{ key.fp }} {{ listed.changed }}"

    - package_facts:
    - service_facts:
    - getent: { database: passwd, key: root }
    - getent: { database: group, key: nowhere, fail_key: false }
    - setup: { gather_subset: "!all", filter: "ansible_distribution_*version" }
      register: again
    - debug:
        msg:
          - "{{ ansible_facts.packages | length }} {{ ansible_facts.packages.tree[0] | dictsort | rejectattr(0, 'eq', 'origin') }}"
          - "{{ getent_passwd }} {{ ansible_facts.getent_group }} {{ again.ansible_facts | dictsort }}"
    - debug:
        msg: "{{ item }} {{ ansible_facts.services[item] | default({}) | dictsort }}"
      loop:
        [
          ssh,
          ssh.service,
          sshd.service,
          cron,
          cron.service,
          getty@.service,
          rc.service,
          systemd-journald.service,
          auditd.service,
        ]

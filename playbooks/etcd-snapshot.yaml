# Fetches a verified snapshot of etcd to this machine, from the first member that is healthy.
#
#   provision apply --playbook etcd-snapshot.yaml
#   provision apply --playbook etcd-snapshot.yaml --var dest=/srv/backups/ --hosts cp-2
#
# The snapshot holds all Secrets of the cluster, so only its owner can read it. The node keeps no copy.
version: 1
name: etcd-snapshot

defaults:
  # A file or a folder. In a folder, the file is named after the cluster and the time.
  dest: .
  # For an etcd that kubeadm has not set up: the command, with the flags for one endpoint and its certificates.
  etcdctl: ""
  # If false, a member that is cut off from the others will do.
  needs_quorum: true
  # The node needs room for the snapshot here, until it has been fetched.
  node_folder: /var/tmp
  # How many seconds saving may take, and fetching too.
  snapshot_timeout: 1800

vars:
  functions: [shell/static-pods.sh, shell/etcd-snapshot.sh]
  own_command: "{{ etcdctl | quote if etcdctl else '' }}"
  healthy: "{{ ansible_play_hosts | map('extract', hostvars) | selectattr('member.rc', 'eq', 0) | map(attribute='inventory_hostname') | list }}"
  snapshot: "{{ saved.stdout | from_json }}"
  place: "{{ dest | string | expanduser | realpath }}"
  file_name: "etcd-{{ cluster.name | default('snapshot', true) | regex_replace('[^\\\\w.-]', '_') }}-{{ now(utc=true, fmt='%Y%m%dT%H%M%SZ') }}.db"

plays:
  - name: Snapshot of etcd
    hosts: etcd,control-plane
    tasks:
      - name: Check the member
        command:
          cmd: check_member {{ needs_quorum | bool | ternary('true', 'false') }} {{ own_command }}
          source: "{{ functions }}"
        changed_when: false
        check_mode: false
        failed_when: false
        register: member

      - name: Find a healthy member
        when: not healthy
        fail:
          msg: "No member of etcd can give a snapshot. {{ member.stdout }} {{ member.stderr }}"

      - when: inventory_hostname == healthy | first
        block:
          - name: Save and verify the snapshot
            command:
              cmd: save_snapshot {{ node_folder | quote }} {{ snapshot_timeout }} {{ own_command }}
              source: "{{ functions }}"
              timeout: "{{ snapshot_timeout }}"
            changed_when: false
            register: saved

          - name: Fetch the snapshot
            fetch:
              src: /proc/{{ snapshot.holder }}/fd/0
              dest: "{{ place ~ '/' ~ file_name if (dest | string).endswith('/') or place is directory else place }}"
              flat: true
            register: fetched

          - name: Snapshot
            debug:
              msg: >-
                {{ fetched.dest }}, {{ snapshot.bytes | human_readable }}{% if snapshot.status %},
                revision {{ snapshot.status.revision }}{% endif %}
        always:
          - name: Drop the node's copy
            when: saved.rc | default(1) == 0
            command:
              cmd: drop_snapshot {{ snapshot.holder }}
              source: "{{ functions }}"
            changed_when: false

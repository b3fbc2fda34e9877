# The same job in Ansible. "files" is a variable of each host; a "dest" that ends in "/" is created when missing.
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Write the proxy settings of services
      ansible.builtin.copy: &file
        src: "files/{{ inventory_hostname }}{{ item.path }}"
        dest: "{{ item.path | dirname }}/"
        mode: "{{ item.mode }}"
      loop: "{{ files.services }}"
      notify: [Reload systemd, Restart containerd]
    - name: Write the proxy settings of people and apt
      ansible.builtin.copy: *file
      loop: "{{ files.users }}"
    - name: Install the corporate CA
      ansible.builtin.copy: *file
      loop: "{{ files.certificates }}"
      notify: [Rebuild the trust store, Restart containerd]
  handlers:
    - name: Reload systemd
      ansible.builtin.systemd: { daemon_reload: true }
    - name: Rebuild the trust store
      ansible.builtin.command: update-ca-certificates
    - name: Restart containerd
      ansible.builtin.systemd: { name: containerd, state: restarted }
      when: runs_containerd

- hosts: balancers
  become: true
  gather_facts: false
  tasks:
    - name: Install the packages
      ansible.builtin.apt:
        name: [haproxy, keepalived, socat]
        install_recommends: false
        update_cache: true
        cache_valid_time: 3600
    - name: Write what the two configurations refer to
      ansible.builtin.copy: *file
      loop: "{{ files.balancers }}"
      notify: [Reload systemd]
    - name: Configure HAProxy
      ansible.builtin.copy:
        src: files/{{ inventory_hostname }}/etc/haproxy/haproxy.cfg
        dest: /etc/haproxy/haproxy.cfg
        mode: "0644"
        validate: haproxy -c -f %s
      notify: [Reload HAProxy]
    - name: Configure Keepalived
      ansible.builtin.copy:
        src: files/{{ inventory_hostname }}/etc/keepalived/keepalived.conf
        dest: /etc/keepalived/keepalived.conf
        mode: "0600"
        validate: keepalived -t -f %s
      notify: [Reload Keepalived]
    - name: Run both
      ansible.builtin.systemd: { name: "{{ item }}", state: started, enabled: true }
      loop: [haproxy, keepalived]
  handlers:
    - name: Reload systemd
      ansible.builtin.systemd: { daemon_reload: true }
    - name: Reload HAProxy
      ansible.builtin.systemd: { name: haproxy, state: reloaded }
    - name: Reload Keepalived
      ansible.builtin.systemd: { name: keepalived, state: reloaded }

# Replaces a corporate CA. At every moment, each node trusts the old CA, the new one, or both.
#
# 1. Add the new CA to the inventory's caCertificates, keep the old one, and run:
#      provision apply --playbook ca-rotation.yaml --var new_ca=certs/new.pem
# 2. Switch the proxy and the servers to the new CA. Remove the old one from caCertificates, and run:
#      provision apply --playbook ca-rotation.yaml --var new_ca=certs/new.pem --tags retire \
#        --var 'urls=["https://registry.example.test/v2/"]'
#
# Step 2 removes the old CA only if every node can reach all of `urls` while trusting only the new CA.
version: 1
name: ca-rotation

vars:
  copy: /etc/provision/new-ca.pem
  # Searches the trust store for the certificate's base64 text, ignoring line breaks.
  is_trusted: |
    body=$(sed -n '/BEGIN CERTIFICATE/,/END CERTIFICATE/{/-----/!p;/END/q}' {{ copy }} | tr -d ' \r\n')
    [ -n "$body" ]
    cat /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/ca-bundle.pem 2>/dev/null |
      tr -d '\n' | grep -qF "$body"

plays:
  - name: Trust both CAs
    hosts: all
    tags: trust
    tasks:
      - file:
          path: "{{ copy }}"
          src: "{{ new_ca if new_ca.startswith('/') else inventory_dir ~ '/' ~ new_ca }}"
      - ca-cert
      - name: the new CA is trusted
        assert:
          command: "{{ is_trusted }}"
          fail_msg: Add {{ new_ca }} to caCertificates, beside the old CA.

  - name: Retire the old CA
    hosts: all
    tags: [never, retire]
    tasks:
      - assert:
          that: urls | length > 0
          fail_msg: Name the servers that must work without the old CA.
      - name: the new CA is trusted already
        assert:
          command: "{{ is_trusted }}"
          fail_msg: Run the first phase, without --tags.
      - name: "{{ item }} works with the new CA alone"
        assert:
          # curl gets the same proxy settings as containerd.
          command: |
            if [ -e /etc/provision/proxy.env ]; then set -a && . /etc/provision/proxy.env; fi
            curl -q -sS --max-time 8 --cacert {{ copy }} --capath /nonexistent --output /dev/null {{ item | quote }}
          fail_msg: That server, or the proxy on the way, still depends on the old CA.
        loop: "{{ urls }}"
      - ca-cert

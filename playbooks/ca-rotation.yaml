# Replaces a corporate CA. At every moment, each node trusts the old CA, the new one, or both.
#
# 1. Add the new CA to the inventory's caCertificates, keep the old one, and run:
#      provision apply --playbook ca-rotation.yaml --var new_ca=certs/new.pem
#    A plain `provision apply` does as well.
# 2. Switch the proxy and the servers to the new CA. Remove the old one from caCertificates, and run:
#      provision apply --playbook ca-rotation.yaml --var new_ca=certs/new.pem --tags retire \
#        --var 'urls=["https://registry.example.test/v2/"]'
#
# Step 2 removes the old CA only if every node can reach all of `urls` while trusting only the new CA.
version: 1
name: ca-rotation

vars:
  # Both steps go by the file itself, so step 2 works however the new CA came onto the nodes.
  new_ca_text: "{{ lookup('file', new_ca if new_ca.startswith('/') else inventory_dir ~ '/' ~ new_ca) }}"
  # The base64 text of each of its certificates, on one line. A byte order mark, or UTF-16, makes no difference.
  bodies: >-
    {{ new_ca_text | regex_replace('[^ -~\s]', '') | regex_findall('(?m)^[^#;\n-]*-----BEGIN CERTIFICATE-----([^-]+)-----END')
       | map('regex_replace', '[^A-Za-z0-9+/=]', '') | list }}
  is_trusted: |
    cat /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/ca-bundle.pem 2>/dev/null |
      tr -d '\r\n' | grep -qF {{ bodies | first | default('none') | quote }}

plays:
  - name: Trust both CAs
    hosts: all
    tags: trust
    tasks:
      - &readable
        assert:
          that: bodies | length > 0
          fail_msg: "new_ca must be a PEM file. To convert DER: openssl x509 -inform der -in FILE -out new.pem"
      - ca-cert
      - name: the new CA is trusted
        assert:
          command: "{{ is_trusted }}"
          fail_msg: Add {{ new_ca }} to caCertificates, beside the old CA.

  - name: Retire the old CA
    hosts: all
    tags: [never, retire]
    tasks:
      - *readable
      - assert:
          that: urls | default([]) | length > 0
          fail_msg: Name the servers that must work without the old CA, with --var 'urls=["https://..."]'.
      - name: the new CA is trusted already
        assert:
          command: "{{ is_trusted }}"
          fail_msg: Run the first phase, without --tags, while caCertificates lists both the old CA and {{ new_ca }}.
      - name: "{{ item }} works with the new CA alone"
        assert:
          # curl gets the same proxy settings as containerd.
          command: |
            if [ -e /etc/provision/proxy.env ]; then set -a && . /etc/provision/proxy.env; fi
            printf -- '-----BEGIN CERTIFICATE-----\n%s\n-----END CERTIFICATE-----\n' {{ bodies | map('quote') | join(' ') }} | fold -w 64 |
              curl -q -sS --max-time 8 --cacert /dev/stdin --capath /nonexistent --output /dev/null {{ item | quote }}
          fail_msg: That server, or the proxy on the way, still depends on the old CA.
        loop: "{{ urls }}"
      - ca-cert

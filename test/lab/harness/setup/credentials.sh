#!/bin/bash
# Makes the lab's SSH key, its two CAs and the servers' certificates.
# Usage: credentials.sh FOLDER
set -euo pipefail
mkdir -p "$1"
cd "$1"

certificate() {
  local name=$1 subject=$2
  shift 2
  openssl req -config /dev/null -x509 -days 825 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc \
    -subj "$subject" -keyout "$name.key" -out "$name.pem" -addext subjectKeyIdentifier=hash "$@"
}

authority() {
  certificate "$1" "/O=Lab/CN=$2" \
    -addext basicConstraints=critical,CA:TRUE -addext keyUsage=critical,keyCertSign,cRLSign
}

server() {
  certificate "$1" "/O=Lab/CN=$1" -CA "$2.pem" -CAkey "$2.key" \
    -addext "subjectAltName=$3" -addext basicConstraints=CA:FALSE -addext extendedKeyUsage=serverAuth
}

ssh-keygen -q -t ed25519 -N '' -C lab -f id_ed25519
authority corporate-ca 'Lab Corporate CA'
authority mirror-ca 'Lab Mirror CA'
server sites corporate-ca DNS:packages.corp.test,DNS:registry.corp.test,DNS:www.corp.test
server mirror mirror-ca DNS:mirror.corp.test
# Like a real API server's, this one is signed by nothing that a node's trust store will ever hold.
certificate backend /O=Lab/CN=backend

#!/bin/sh
# Precedes the scripts that ask containerd for its configuration. Sets $containerd and $config to what the running
# daemon was started with, or else to the defaults, and $version.
# shellcheck disable=SC2034
containerd=containerd
config=/etc/containerd/config.toml

pid=$(systemctl show --property MainPID --value containerd)
previous=
for word in $(tr '\0' ' ' 2>/dev/null <"/proc/$pid/cmdline"); do
  case $previous:$word in
    :/*/containerd) containerd=$word ;;
    -c:/* | --config:/* | -config:/*) config=$word ;;
    *:--config=/* | *:-c=/*) config=${word#*=} ;;
  esac
  previous=$word
done
version=$("$containerd" --version 2>/dev/null)

# effective_config FILE. The "dump" of some 2.0 releases drops the keys of an older file that the daemon does read.
effective_config() {
  case $version in *' v1.'* | *' 1.'*) verb=dump ;; *) verb=migrate ;; esac
  "$containerd" --config "$1" config "$verb"
}

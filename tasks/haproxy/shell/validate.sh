#!/bin/sh
# Tests $config, which is the coming version of the file in $2, together with all else that the unit in $1 loads.
# RHEL's unit, for one, adds the folder conf.d.
# shellcheck disable=SC2154
unit=$1
live=$2

# Prints the argument of each -f of the unit's command, with systemd's variables filled in.
unit_arguments() {
  systemctl show --property ExecStart,Environment,EnvironmentFiles "$unit" | awk '
    function define(text,  name) {
      name = text; sub(/=.*/, "", name); sub(/^[^=]*=/, "", text); gsub(/["\047]/, "", text)
      value[name] = text
    }
    sub(/^ExecStart=.*argv\[\]=/, "") { sub(/ ; .*/, ""); command = $0 }
    sub(/^EnvironmentFiles=/, "") { files[++count] = $1 }
    sub(/^Environment=/, "") {
      while (match($0, /"[^"]*"|[^ "]+/)) {
        word = substr($0, RSTART, RLENGTH); $0 = substr($0, RSTART + RLENGTH)
        sub(/^"/, "", word); define(word)
      }
    }
    END {
      for (i = 1; i <= count; i++) while ((getline text <files[i]) > 0) if (text ~ /^[A-Za-z_0-9]+=/) define(text)
      while (match(command, /\$[{]?[A-Za-z_0-9]+[}]?/)) {
        name = substr(command, RSTART, RLENGTH); gsub(/[${}]/, "", name)
        done = done substr(command, 1, RSTART - 1) value[name]; command = substr(command, RSTART + RLENGTH)
      }
      last = split(done command, words, " ")
      for (i = 1; i < last; i++) if (words[i] == "-f") print words[i + 1]
    }'
}

# HAProxy would bind an address twice without a word, and share its connections at random.
refuse_shared_binds() {
  awk -v ours="$config" '
    $1 == "bind" {
      for (i = split($2, binds, ","); i > 0; i--) {
        bind = binds[i]; sub(/^(ipv4@)?(\*|0\.0\.0\.0)?:/, "*:", bind)
        if (FILENAME == ours) own[bind]; else other[bind] = FILENAME ":" FNR
      }
    }
    END {
      for (bind in other) if (bind in own) {
        print other[bind] " binds " bind " too, and the unit loads that file. Remove it, or give one of the two another port."
        found = 1
      }
      exit found
    }' "$@"
}

export LC_ALL=C
set --
for argument in $(unit_arguments); do
  for file in "$argument" "$argument"/*.cfg; do
    case $file in
      "$live" | "${live%/*}"/haproxy[-_]mntc.cfg) set -- "$@" "$config" ;;
      *) [ ! -f "$file" ] || removed "$file" || set -- "$@" "$(staged_for_root "$file")" ;;
    esac
  done
done
# A unit that starts HAProxy through a script does not show its files.
case " $* " in *" $config "*) ;; *) set -- "$config" ;; esac
haproxy -c -- "$@" && refuse_shared_binds "$@"

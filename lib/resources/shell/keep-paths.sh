#!/bin/sh
# Precedes a step that changes paths which only the node can list. What they were goes into the folder $1 of the
# transaction, and so lasts as long as the run's other backups. Lists of paths come on standard input, ended by NUL bytes.
# shellcheck disable=SC2016
kept=$PWD/$1
rm -rf -- ../*/"$1" && mkdir -m 700 -- "$kept" && true >"$kept/journal" || exit

# For paths that are about to be created or replaced. Of a folder, only the attributes are kept.
keep() {
  xargs -0r sh -c '
    for path; do
      folder=${path%/*} rest=${path##*/} count=$((count + 1))
      until cd -P -- "$folder/" 2>/dev/null; do rest=${folder##*/}/$rest folder=${folder%/*}; done
      path=${PWD%/}/$rest
      if [ -d "$path" ] && [ ! -L "$path" ]; then
        stat --printf "folder %a,%u:%g %n\0" -- "$path" || exit
      elif [ -e "$path" ] || [ -L "$path" ]; then
        cp -aT -- "$path" "$0/$$.$count" && printf "copy %s %s\0" "$$.$count" "$path" || exit
      else
        path=${PWD%/}
        while [ -n "$rest" ]; do
          path=$path/${rest%%/*}
          printf "new - %s\0" "$path"
          case $rest in */*) rest=${rest#*/} ;; *) rest= ;; esac
        done
      fi
    done' "$kept" >>"$kept/journal" && sync -f -- "$kept"
}

# These two take paths without a link on the way.
keep_attributes() {
  xargs -0r stat --printf 'attributes %a,%u:%g %n\0' -- >>"$kept/journal" && sync -f -- "$kept"
}

keep_times() {
  xargs -0r stat --printf 'times %.9X,%.9Y %n\0' -- >>"$kept/journal" && sync -f -- "$kept"
}

# keep_command COMMAND: for what only a command of its own puts back.
keep_command() {
  printf '%s\n' "$1" >>"$kept/undo"
}

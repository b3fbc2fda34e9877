#!/bin/sh
# compare|list|change ARCHIVE FOLDER OWNER MODE. It follows the functions with_tar, list_zip and unpack_zip, which know the
# step's options, and a change follows keep-paths.sh.
# shellcheck disable=SC2016
verb=$1 archive=$2 owner=$4 mode=$5
# Only a change fails. Otherwise the word is the answer.
give_up() {
  printf '%s\n' "$@"
  [ "$verb" != change ]
  exit
}
{ [ -f "$archive" ] && cd -P -- "$3" 2>/dev/null; } || give_up missing
if [ "$(head -c 2 -- "$archive" | tr -d '\0')" = PK ]; then is_zip=yes; else is_zip=; fi
list() {
  if [ -n "$is_zip" ]; then list_zip; else with_tar --list --quoting-style=literal; fi
}
{ members=$(list 2>/dev/null) && [ -n "$members" ]; } || give_up invalid "$(list 2>&1 | tail -n 3)"

# The members and the folders at their top. One that has lost all of its name is the folder itself. No name may lead out.
paths() {
  printf '%s\n' "$members" | grep -vE '(^|/)\.\.(/|$)' |
    here=${PWD%/} awk -F / '
      function say(name) { if (!seen[name]++) print ENVIRON["here"] "/" name }
      { sub("^(\\.?/)+", ""); sub("/+$", ""); say($1); say($0) }' |
    tr '\n' '\0'
}

compare_zip() {
  printf '%s\n' "$members" | while IFS= read -r member; do
    [ -e "$member" ] || [ -L "$member" ] || { echo "$member: No such file" && continue; }
    { [ -f "$member" ] && [ ! -L "$member" ]; } || continue
    pattern=$(printf %s "$member" | sed 's/[][*?\\]/\\&/g')
    [ "$(unzip -p "$archive" "$pattern" </dev/null | cksum)" = "$(cksum <"$member")" ] || echo "$member: Contents differ"
  done
}

case $verb in
  list) printf 'members\n%s\n' "$members" ;;
  compare)
    echo differences
    if [ -n "$is_zip" ]; then compare_zip; else with_tar --diff 2>&1 | grep -v '^tar: : '; fi
    [ -z "$owner$mode" ] ||
      paths | xargs -0r sh -c 'find "$@" -maxdepth 0 -printf "\t%y\t%m\t%U\t%G\t%u\t%g\n"' - 2>/dev/null | sort -u
    exit 0
    ;;
  change)
    paths | keep || exit
    if [ -n "$is_zip" ]; then unpack_zip; else with_tar --extract; fi || exit
    [ -z "$owner" ] || paths | xargs -0r chown -h -- "$owner" || exit
    [ -z "$mode" ] || paths | xargs -0r sh -c 'find "$@" -maxdepth 0 ! -type l -exec chmod -- "$0" {} +' "$mode"
    ;;
esac

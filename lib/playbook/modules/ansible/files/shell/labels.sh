#!/bin/sh
# compare|change PATH USER ROLE TYPE LEVEL FLAGS: an empty value is left as it is. A change follows keep-paths.sh.
verb=$1 path=$2 flags=$7
[ -e "$path" ] || exit 0
quoted="'$(printf %s "$path" | sed "s/'/'\\\\''/g")'"

# part WANTED PRESENT NUMBERS
part() {
  case $1 in
    '') echo "$2" ;;
    _default) matchpathcon -n "$path" ;;
    *) echo "$1" && return ;;
  esac | cut -d : -f "$3"
}

if [ -n "$3$4$5$6" ] && [ -e /sys/fs/selinux/enforce ] && present=$(stat -L -c %C -- "$path" 2>/dev/null); then
  wanted=$(part "$3" "$present" 1):$(part "$4" "$present" 2):$(part "$5" "$present" 3):$(part "$6" "$present" 4-)
  if [ "$wanted" != "$present" ]; then
    echo "context $present to $wanted"
    [ "$verb" = compare ] || { keep_command "[ ! -e $quoted ] || chcon '$present' $quoted" && chcon -- "$wanted" "$path"; } || exit
  fi
fi

[ -n "$flags" ] || exit 0
# Extents are the file system's own business.
present=$(lsattr -d -- "$path" 2>/dev/null | sed 's/ .*//; s/[-e]//g')
letters=$(echo "${flags#?}" | tr -d e)
missing=$(echo "$letters" | tr -d "$present")
others=$(echo "$present" | tr -d "$letters")
case $flags in
  +*) add=$missing drop= ;;
  -*) add='' drop=$(echo "$present" | tr -d "$others") ;;
  *) add=$missing drop=$others ;;
esac
[ -n "$add$drop" ] || exit 0
echo "flags ${add:++$add}${drop:+-$drop}"
[ "$verb" = compare ] || {
  keep_command "[ ! -e $quoted ] || chattr ${add:+-$add} ${drop:++$drop} $quoted" && chattr ${add:+"+$add"} ${drop:+"-$drop"} "$path"
}

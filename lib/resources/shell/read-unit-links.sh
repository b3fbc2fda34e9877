#!/bin/sh
# Prints a paragraph for each unit in "$@": the links that `systemctl enable` makes for it and for its Also= units
# ("wants"), and those that `systemctl disable` removes ("has"). systemctl has no dry run for either, and calls a unit
# enabled as soon as it has one link. For a plain unit this starts no process.
# shellcheck disable=SC3013
config=/etc/systemd/system
folders="/run/systemd/transient /run/systemd/generator.early $config $config.attached /run/systemd/system
  /run/systemd/system.attached /run/systemd/generator /usr/local/lib/systemd/system /usr/lib/systemd/system
  /lib/systemd/system /run/systemd/generator.late"

# Sets name, its parts, and file.
locate() {
  name=$1 type=${1##*.} prefix=${1%.*} instance='' template=$1
  case $name in *@*) instance=${prefix#*@} prefix=${prefix%%@*} template=$prefix@.$type ;; esac
  for candidate in "$name" "$template"; do
    for folder in $folders; do
      file=$folder/$candidate
      [ ! -e "$file" ] || return 0
    done
  done
  return 1
}

# As locate, but an alias leads to the unit that it stands for.
resolve() {
  locate "$1" || return
  [ -L "$file" ] && [ -s "$file" ] || return 0
  real=$(readlink -f -- "$file") || exit
  real=${real##*/}
  case $real in *@."$type") real=${real%@*}@$instance.$type ;; esac
  locate "$real" || locate "$1"
}

read_install_section() {
  section='' text=''
  while read -r line || [ -n "$line" ]; do
    # A carriage return.
    line=${line%[![:print:]]}
    case $line in '#'* | ';'*) continue ;; *\\) text="$text${line%?} " && continue ;; esac
    line=$text$line text=
    case $line in '['*) section=$line ;; esac
    [ "$section" = '[Install]' ] || continue
    value=${line#*=}
    case ${line%%[!A-Za-z]*} in
      WantedBy) wanted_by=${value:+$wanted_by $value} ;;
      RequiredBy) required_by=${value:+$required_by $value} ;;
      Alias) aliases=${value:+$aliases $value} ;;
      Also) also="$also $value" ;;
      DefaultInstance) default=${value##* } ;;
      UpheldBy) echo more ;;
    esac
  done <"$1" || exit
}

read_install_sections() {
  wanted_by='' required_by='' aliases='' also='' default='' drop_ins=''
  read_install_section "$file"
  for candidate in "$name" "$template"; do
    for folder in $folders; do
      for drop_in in "$folder/$candidate.d"/*.conf; do
        [ ! -e "$drop_in" ] || drop_ins="$drop_ins${drop_in##*/}/$drop_in
"
      done
    done
  done
  [ -n "$drop_ins" ] || return 0
  drop_ins=$(printf %s "$drop_ins" | sort -s -u -t / -k 1,1) || exit
  while IFS= read -r drop_in; do read_install_section "${drop_in#*/}"; done <<END
$drop_ins
END
}

# Sets word to $1 without quotes and specifiers. For one that does not follow from the name, it prints "more" and fails.
expand() {
  rest=${1#[\"\']} word=
  rest=${rest%[\"\']}
  while [ "${rest#*%}" != "$rest" ]; do
    word=$word${rest%%\%*} rest=${rest#*%}
    case $rest in
      i*) word=$word${instance:-$default} ;;
      p*) word=$word$prefix ;;
      j*) word=$word${prefix##*-} ;;
      n*) word=$word$enabled_as ;;
      N*) word=$word${enabled_as%.*} ;;
      *) echo more && return 1 ;;
    esac
    rest=${rest#?}
  done
  word=$word$rest
}

print_dependencies() {
  for target in $2; do
    expand "$target" || continue
    case $enabled_as/$word in
      *@."$type"/*@*) ;;
      *@."$type"/*) printf 'template %s\n' "$name" && continue ;;
    esac
    printf 'wants %s\n' "$config/$word.$1/$enabled_as"
  done
}

print_wanted() {
  enabled_as=$name
  [ "$name" != "$prefix@.$type" ] || enabled_as=$prefix@$default.$type
  print_dependencies wants "$wanted_by"
  print_dependencies requires "$required_by"
  for alias in $aliases; do
    expand "$alias" || continue
    case $word in *@."$type") word=${word%@*}@$instance.$type ;; esac
    [ "$word" = "$name" ] || printf 'wants %s\n' "$config/$word"
  done
}

print_present() {
  for link in "$config"/* "$config"/*.wants/* "$config"/*.requires/* "$config"/*.upholds/*; do
    [ -L "$link" ] || continue
    if [ "${link##*/}" != "$name" ]; then
      [ "$link" -ef "$file" ] || continue
      # All instances share one file, so only the name tells them apart.
      case $link in *"${instance:+@$instance}.$type") ;; *) continue ;; esac
    fi
    target=$file
    [ "${link%/*}" != "$config" ] || target=$(readlink -- "$link") || exit
    # A unit whose file is only linked into place is not enabled by that.
    if [ "$link" = "$file" ]; then kind=linked; else kind=has; fi
    printf '%s %s %s\n' "$kind" "$link" "$target"
  done
}

describe() {
  read_install_sections
  print_wanted
  print_present
  set --
  for other in $also; do
    ! expand "$other" || set -- "$@" "$word"
  done
  for other in "$@"; do
    resolve "$other" || continue
    [ -s "$file" ] || continue
    case $seen in *" $name "*) continue ;; esac
    seen="$seen$name "
    printf 'also %s\n' "$name"
    describe
  done
}

for unit in "$@"; do
  resolve "$unit" || file=
  printf 'name %s\n' "$name"
  seen=" $name "
  case $file in
    '' | /run/systemd/transient/*) echo missing ;;
    /run/systemd/generator*)
      if [ "$type" = service ] && [ -x "/etc/init.d/$prefix" ]; then
        set -- /etc/rc[2-5].d/S??"$prefix"
        if [ -L "$1" ]; then echo 'sysv enabled'; else echo 'sysv disabled'; fi
      fi
      ;;
    *) if [ -s "$file" ]; then describe; else printf 'masked %s\n' "$file"; fi ;;
  esac
  echo
done

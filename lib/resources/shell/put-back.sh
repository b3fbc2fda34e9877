#!/bin/sh
# Takes back what keep-paths.sh has noted in the folders "$@", whichever transaction holds them.
# $spared may list paths to leave alone, each between two line breaks.
# shellcheck disable=SC2016
for name; do
  for kept in "${PWD%/*}"/*/"$name"; do
    [ ! -f "$kept/undo" ] || sh -e "$kept/undo" || exit
    [ -f "$kept/journal" ] || continue
    tac -s '' "$kept/journal" | xargs -0r sh -c '
      for entry; do
        path=${entry#* * } what=${entry#* }
        what=${what%% *} folder=${path%/*}
        case $spared in *"
$path
"*) continue ;; esac
        # A link that has taken the place of a folder since then would lead root elsewhere.
        cd -P -- "$folder/" 2>/dev/null && [ "${PWD%/}" = "$folder" ] || continue
        case ${entry%% *} in
          new) if [ -d "$path" ] && [ ! -L "$path" ]; then rmdir -- "$path" 2>/dev/null || true; else rm -f -- "$path"; fi ;;
          copy) rmdir -- "$path" 2>/dev/null; cp -aT --remove-destination -- "$0/$what" .provision-draft && mv -fT .provision-draft "$path" ;;
          folder) { [ ! -L "$path" ] || rm -- "$path"; } && mkdir -p -- "$path" && chown -h -- "${what#*,}" "$path" && chmod "0000${what%,*}" -- "$path" ;;
          times) touch -chad "@${what%,*}" -- "$path" && touch -chmd "@${what#*,}" -- "$path" ;;
          attributes)
            [ -e "$path" ] || [ -L "$path" ] || continue
            chown -h -- "${what#*,}" "$path" && { [ -L "$path" ] || chmod "0000${what%,*}" -- "$path"; }
            ;;
        esac || exit
      done' "$kept" || exit
  done
done

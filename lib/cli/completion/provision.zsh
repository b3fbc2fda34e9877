#compdef provision
# In ~/.zshrc, after compinit: source <(provision completion zsh)
_provision() {
  local -a found
  found=(${(f)"$("${(Q)words[1]}" __complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  found=("${(@)${(@)found//:/\\:}/$'\t'/:}")
  if (( $#found )); then
    _describe provision found
  else
    compset -P '--*='
    _files
  fi
}
if [[ $funcstack[1] == _provision ]]; then _provision "$@"; else compdef _provision provision; fi

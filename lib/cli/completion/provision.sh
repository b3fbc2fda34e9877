# shellcheck shell=bash
# In ~/.bashrc: source <(provision completion bash)
_provision() {
  # COMP_WORDS is split at "=" and ":" too, which selectors hold.
  local line=${COMP_LINE:0:COMP_POINT} words word replaced
  read -ra words <<<"$line"
  [[ $line == *[[:space:]] ]] && words+=('')
  word=${words[${#words[@]} - 1]}
  replaced=${word##*[=:]}
  COMPREPLY=()
  local candidate
  while IFS=$'\t' read -r candidate _; do
    COMPREPLY+=("${candidate:${#word}-${#replaced}}")
  done < <("$1" __complete "${words[@]:1}" 2>/dev/null)
}
complete -o default -F _provision provision

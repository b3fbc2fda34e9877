#!/bin/sh
# Follows readiness.sh. Where raw lines track something, the state FAULT is no sign that Keepalived is stuck, and a
# restart would not end it. This gives such a VIP the verdict "tracked". $1 is the comment that marks that configuration.
# shellcheck disable=SC2034,SC2154
trackers_mark=$1

survey_with_trackers() {
  if grep -qsF -- "$trackers_mark" "$config"; then
    survey | sed -E 's/^stuck ([^ ]+ [^ ]+ free FAULT )/tracked \1/'
  else
    survey
  fi
}

settled_survey() {
  tries=${1:-20}
  while found=$(survey_with_trackers) && has stuck && [ $((tries -= 1)) -gt 0 ]; do sleep 0.2; done
}

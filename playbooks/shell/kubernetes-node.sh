#!/bin/sh
# Functions for the hooks around a reboot or an upgrade. The hook sets $kubectl to the command, $node to the Node's
# name, and $may_be_absent to true where the machine need not be a Node.
# shellcheck disable=SC2154

# Tells provision's cordon from an operator's, also for a later run if this one dies.
mark=provision-cordoned

run_kubectl() { eval "$kubectl" '"$@"'; }

fail() {
  printf '%s\n' "$@"
  exit 1
}

# Sets $cordoned, $marked, $ready and $boot_id. Ends the hook where there is no such Node.
read_node() {
  fields="{.spec.unschedulable},{.metadata.annotations.$mark},{.status.conditions[?(@.type==\"Ready\")].status}"
  if ! found=$(run_kubectl get node "$node" -o "jsonpath=$fields,{.status.nodeInfo.bootID}" 2>&1); then
    case $found in *"nodes \"$node\" not found"*) exit_without_node ;; *) return 1 ;; esac
  fi
  IFS=, read -r cordoned marked ready boot_id <<END
$(printf '%s\n' "$found" | tail -n 1)
END
}

exit_without_node() {
  # `restore_node` then follows a failure that has been reported already.
  if [ "$may_be_absent" = true ] || [ "${is_cleaning_up:-}" ]; then exit 0; fi
  fail "The cluster has no Node \"$node\", so its pods cannot be moved." \
    'Set kubernetes_name to the name that "kubectl get nodes" shows, or may_be_absent to true.'
}

# A Node that is not Ready may not have reported the machine's last boot.
is_another_machine() {
  [ "$ready" = True ] && [ "${boot_id:-$PROVISION_BOOT_ID}" != "$PROVISION_BOOT_ID" ]
}

# drain_node FLAG...
drain_node() {
  read_node || fail "$found" 'Give kubectl a kubeconfig, or set the variables kubectl and kubectl_on.'
  if is_another_machine; then
    fail "The Node \"$node\" is another machine: its boot id is $boot_id, and this one's is $PROVISION_BOOT_ID." \
      'Check that kubectl talks to the right cluster, and the variable kubernetes_name.'
  fi
  [ "$cordoned" = true ] || run_kubectl annotate node "$node" --overwrite "$mark=true" >/dev/null
  log=$(run_kubectl drain "$node" "$@" 2>&1) || explain_failed_drain
}

explain_failed_drain() {
  blocked=$(printf '%s\n' "$log" | sed -n 's/.*evicting pods\/"\([^"]*\)" -n "\([^"]*\)".*disruption budget.*/\2\/\1/p' | sort -u)
  for pod in $blocked; do
    case $log in *"pod/${pod#*/} evicted"*) ;; *) pods="${pods:+$pods, }$pod" ;; esac
  done
  [ "${pods:-}" ] || fail "$log"
  fail "A disruption budget forbids the eviction of $pods, so $node was left as it is." \
    'See "kubectl get poddisruptionbudgets --all-namespaces". Add a healthy replica or relax the budget, and run again.'
}

# restore_node SECONDS
restore_node() {
  deadline=$(($(date +%s) + $1))
  if [ "$PROVISION_REBOOTED" = true ] || [ "${PROVISION_CHANGED:-}" = true ]; then
    # A Node stays Ready for most of a minute after its machine went down, and the API itself may still be starting.
    until read_node && is_back; do pause_or_fail "The Node \"$node\" is not Ready after $1 s, and stays cordoned."; done
  else
    is_cleaning_up=true
    read_node || fail "$found"
    ! is_another_machine || return 0
  fi
  [ "$marked" = true ] || [ "$cordoned" != true ] || return 0
  until found=$(run_kubectl uncordon "$node" 2>&1 && run_kubectl annotate node "$node" "$mark-" 2>&1); do
    pause_or_fail "The Node \"$node\" could not be uncordoned."
  done
}

is_back() {
  { [ -z "$boot_id" ] || [ "$boot_id" = "${PROVISION_BOOT_ID:-$boot_id}" ]; } &&
    found=$(run_kubectl wait --for=condition=Ready "node/$node" --timeout=5s 2>&1)
}

pause_or_fail() {
  [ "$(date +%s)" -lt "$deadline" ] || fail "$found" "$1" "Afterwards run: kubectl uncordon $node && kubectl annotate node $node $mark-"
  sleep 1
}

# For a change that moves no pods: kubectl reaches the cluster, and that is this machine's.
check_node() {
  read_node || fail "$found" 'Give kubectl a kubeconfig, or set the variables kubectl and kubectl_on.' \
    'If expired certificates keep kubectl out, pass --var use_kubectl=false.'
  ! is_another_machine || fail "The Node \"$node\" is another machine: its boot id is $boot_id, and this one's is $PROVISION_BOOT_ID." \
    'Check that kubectl talks to the right cluster, and the variable kubernetes_name.'
}

# await_node SECONDS
await_node() {
  [ "${PROVISION_CHANGED:-}" = true ] || return 0
  deadline=$(($(date +%s) + $1))
  until read_node && is_back; do
    [ "$(date +%s)" -lt "$deadline" ] || fail "$found" "kubectl does not see the Node \"$node\" as Ready after $1 s."
    sleep 1
  done
}

#!/bin/sh
# Fails unless the unit's running process holds every variable of the environment file. Prints no value.
unit=$1
drop_in=$2
environment_file=$3
[ -e "$drop_in" ] || exit 0
pid=$(systemctl show --property MainPID --value "$unit")
[ "$pid" -gt 0 ] || exit 0
held="
$(tr '\0' '\n' <"/proc/$pid/environ")
"
# systemd gives every service this variable. Without it, the process has put its title over its environment.
case $held in *INVOCATION_ID=*) ;; *) exit 0 ;; esac
tr -d '"' <"$environment_file" | while IFS= read -r wanted; do
  case $wanted in '#'*) continue ;; esac
  case $held in
    *"
$wanted
"*) ;;
    *)
      echo "$unit restarted, but with another ${wanted%%=*}: a setting that is read later overrides it."
      echo "Find it with: systemctl cat $unit"
      exit 1
      ;;
  esac
done

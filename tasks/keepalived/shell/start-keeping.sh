#!/bin/sh
# Starts keep-requests.sh, whose text is $1, where the node has nftables.
command -v nft >/dev/null || exit 0
unit=provision-hand-over
script=/run/$unit.sh
systemctl --quiet stop "$unit" 2>/dev/null
printf '%s\n' "$1" >"$script"
systemd-run --quiet --collect --unit="$unit" --property="ExecStartPre=/bin/sh $script start" \
  --property="ExecStopPost=/bin/sh $script stop" --property="ExecStopPost=/bin/rm $script" /bin/sh "$script" wait

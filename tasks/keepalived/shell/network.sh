#!/bin/sh
# Precedes the scripts that look at VRRP. $1 is Keepalived's configuration.
config=$1

# read_network [VIP...]: prints "VIP INTERFACE held|free [WHAT IS MISSING]" for each VIP that provision has configured.
# Under someone else's configuration it prints the given VIPs, and nothing counts as missing.
read_network() {
  links=$(ip -o link show && ip -o addr show) || return
  printf '%s\n' "$links" | awk -v others="$*" '
    function link_fault(name) {
      if (!(name in flags)) return name " does not exist"
      if (flags[name] !~ /[<,]UP[,>]/) return name " is down"
      return flags[name] ~ /NO-CARRIER/ ? name " has no carrier" : ""
    }
    function fault(vip,  link, found) {
      link = advertising[vip]
      if ((found = link_fault(link)) || (found = link_fault(device[vip]))) return found
      if (vip in source && !((link, source[vip]) in usable)) return link " lacks the address " source[vip]
      if (own != "" && !(own in anywhere)) return "no interface has the address " own
      if (vip in source) return ""
      if (vip ~ /:/) return link in link_local ? "" : link " has no IPv6 link-local address"
      return link in ipv4 ? "" : link " has no IPv4 address"
    }

    FILENAME == ARGV[1] {
      if ($0 ~ /provision_drained/) is_ours = 1
      if ($0 ~ /^ *# node address /) own = $4
      if ($1 == "vrrp_instance") unicast = ""
      if ($1 == "interface") link = $2
      if ($1 == "unicast_src_ip") unicast = $2
      if ($2 == "dev" && sub(/\/[0-9]+$/, "", $1)) {
        vips[++count] = $1; advertising[$1] = link; device[$1] = $3
        if (unicast != "") source[$1] = unicast
      }
      next
    }
    $3 ~ /^</ { sub(/(@.*)?:$/, "", $2); flags[$2] = $3 }
    $3 ~ /^inet/ && $2 != "lo" {
      sub(/\/.*/, "", $4)
      present[$4]
      if ($0 ~ / (tentative|dadfailed) / || $4 in device) next
      usable[$2, $4]; anywhere[$4]
      if ($3 == "inet") ipv4[$2]
      else if ($0 ~ / scope link /) link_local[$2]
    }
    END {
      if (!is_ours) count = split(others, vips, " ")
      for (i = 1; i <= count; i++)
        print vips[i], (is_ours ? device[vips[i]] : "-"), (vips[i] in present ? "held" : "free"), (is_ours ? fault(vips[i]) : "")
    }' "$config" -
}

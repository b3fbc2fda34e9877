#!/bin/sh
# sysctl-file.sh FILE [KEY...]: prints "KEY=RUNNING" for each key of the file that the kernel has with another value.
# With keys, it gives those the file's values.
[ -f "$1" ] || exit 0
file=$1
shift
awk -v keys=" $* " '
function tidy(text) { gsub(/[ \t\r]+/, " ", text); sub(/^ /, "", text); sub(/ $/, "", text); return text }
!/^[ \t]*[#;]/ && (at = index($0, "=")) {
  key = tidy(substr($0, 1, at - 1))
  sub(/^-/, "", key)
  if (key !~ /^[a-z]+[.\/][^ ]*[^.\/ ]$/ || key ~ /\.\.|\/\//) next
  if (!(key in wanted)) order[++count] = key
  wanted[key] = tidy(substr($0, at + 1))
}
END {
  for (n = 1; n <= count; n++) {
    path = key = order[n]
    if (key !~ /^[a-z]+\//) { gsub(/\//, " ", path); gsub(/\./, "/", path); gsub(/ /, ".", path) }
    path = "/proc/sys/" path
    found = (getline running < path) > 0
    close(path)
    if (!found || tidy(running) "" == wanted[key] "") continue
    if (keys == "  ") print key "=" tidy(running)
    else if (index(keys, " " key " ")) { print wanted[key] > path; if (close(path)) exit 1 }
  }
}' "$file" || [ $# -eq 0 ]

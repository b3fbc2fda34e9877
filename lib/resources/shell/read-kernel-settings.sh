#!/bin/sh
# Prints a paragraph for each file of /proc/sys in "$@": "missing", or "=" and its value.
for file; do
  shift
  [ -f "$file" ] || file=missing
  set -- "$@" "$file"
done
# The shell's own read would get only the first byte of a number.
exec awk 'BEGIN {
  for (n = 1; n < ARGC; n++) {
    text = ARGV[n] == "missing" ? "missing" : "="
    while (text != "missing" && (getline line < ARGV[n]) > 0) text = text " " line
    close(ARGV[n])
    print text "\n"
  }
}' "$@"

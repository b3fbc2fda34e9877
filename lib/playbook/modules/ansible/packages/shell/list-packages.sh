#!/bin/sh
# Prints a line for each package that dpkg or rpm knows, with the manager first and tabs between the values.
# shellcheck disable=SC2016
if command -v dpkg-query >/dev/null; then
  dpkg-query -W -f 'apt\t${Package}\t${Version}\t${Architecture}\t${Section}\t${db:Status-Status}\n'
fi
# On Debian, rpm would create a database for the question.
if command -v rpm >/dev/null && [ -n "$(ls /var/lib/rpm /usr/lib/sysimage/rpm 2>/dev/null)" ]; then
  rpm -qa --queryformat 'rpm\t%{NAME}\t%{VERSION}\t%{ARCH}\t%{RELEASE}\t%{EPOCH}\n'
fi
exit 0

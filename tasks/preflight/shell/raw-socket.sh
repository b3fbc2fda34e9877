#!/bin/sh
# Precedes listen.sh and send.sh. No tool of the base system opens a raw socket, but Debian and SUSE always have Perl,
# and the RHEL family has Python.
#
# raw_socket SECONDS receive PROTOCOL ADDRESS OPTIONS: says "Listening", and then prints the label of each probe.
# raw_socket SECONDS send PROTOCOL ADDRESS OPTIONS SOURCE HEX SIZE: fails only if it could not try.
# OPTIONS are those of setsockopt, as LEVEL:NAME:HEX:NUMBER joined by commas. It replaces the shell that calls it.
# shellcheck disable=SC2016
raw_socket() {
  limit=$1
  shift
  if perl -MSocket -e 1 2>/dev/null; then
    exec timeout "$limit" perl -MSocket -e '
      my ($verb, $protocol, $address, $options, $source, $hex, $size) = @ARGV;
      my $family = $address =~ /:/ ? AF_INET6 : AF_INET;
      sub place {
        my $bytes = Socket::inet_pton($family, shift);
        $family == AF_INET ? pack_sockaddr_in(0, $bytes) : Socket::pack_sockaddr_in6(0, $bytes);
      }
      socket(my $socket, $family, SOCK_RAW, $protocol) or die "$!\n";
      for (split /,/, $options) {
        my ($level, $name, $bytes, $number) = split /:/;
        setsockopt($socket, $level, $name, pack("H* i", $bytes, $number)) or die "$!\n";
      }
      if ($verb eq "send") {
        bind($socket, place($source)) or die "$!\n";
        send($socket, pack("a$size", pack("H*", $hex)), 0, place($address));
        exit;
      }
      $| = 1;
      print "Listening\n";
      while (defined recv($socket, my $packet, 200, 0)) { print "$1\n" if $packet =~ /(provision-preflight-[\w-]+;)/ }
    ' "$@"
  fi
  python=$(command -v python3 || command -v /usr/libexec/platform-python) || { echo 'it has neither Perl nor Python' >&2 && exit 1; }
  exec timeout "$limit" "$python" -IBuc '
import contextlib, re, socket, struct, sys
verb, protocol, address, options, *rest = sys.argv[1:]
raw = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET, socket.SOCK_RAW, int(protocol))
for level, name, start, number in (option.split(":") for option in options.split(",")):
    raw.setsockopt(int(level), int(name), bytes.fromhex(start) + struct.pack("i", int(number)))
if verb == "send":
    raw.bind((rest[0], 0))
    with contextlib.suppress(OSError):
        raw.sendto(bytes.fromhex(rest[1]).ljust(int(rest[2]), b"\0"), (address, 0))
    sys.exit()
print("Listening")
while True:
    for label in re.findall(rb"provision-preflight-[\w-]+;", raw.recv(200)):
        print(label.decode())
' "$@"
}

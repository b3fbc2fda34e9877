#!/bin/bash
# Puts Debian's promtool into the folder $1. Before Debian 13 it was part of the package prometheus.
set -euo pipefail
mkdir "$1/work"
cd "$1/work"
download() { apt-get -qq -o APT::Sandbox::User=root download "$1"; }
download promtool 2>/dev/null || download prometheus || { echo 'The Debian mirror gave no promtool.' >&2 && exit 69; }
dpkg-deb -x ./*.deb .
mv usr/bin/promtool ..
cd ..
rm -rf work

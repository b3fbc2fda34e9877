#!/bin/sh
# Precedes every validation.
unset http_proxy https_proxy no_proxy HTTP_PROXY HTTPS_PROXY NO_PROXY

# Prints where the coming version of a file is.
staged() {
  if [ -e "$STAGED$1" ]; then printf '%s\n' "$STAGED$1"; else printf '%s\n' "$1"; fi
}

# Tells whether a file is about to be removed.
removed() {
  grep -qxF -- "$1" "$STAGED/../removed"
}

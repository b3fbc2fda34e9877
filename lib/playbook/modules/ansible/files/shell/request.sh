#!/bin/sh
# URL SAVED LIMIT CURL-SETTINGS WGET-SETTINGS BODY BODY-FILE UNZIP SUM
# Prints four lines: the exit status and the seconds; the errors and the headers, in base64; and the content. From LIMIT
# bytes on, the content stays in SAVED, and its size and digests take its place. The settings may hold a password, so they
# are not arguments of a program.
url=$1 saved=$2 limit=$3
umask 077
rm -rf -- "$saved" "$saved.work" && mkdir -p -- "$saved.work" && cd -- "$saved.work" || exit
trap 'rm -rf -- "$saved.work"' EXIT
export http_proxy="${http_proxy-${HTTP_PROXY-}}" https_proxy="${https_proxy-${HTTPS_PROXY-}}" no_proxy="${no_proxy-${NO_PROXY-}}"
true >headers && true >content || exit
if [ -n "$7" ]; then ln -s -- "$7" body; else printf %s "$6" | base64 -d >body; fi
start=$(date +%s)
if [ "${url#file://}" != "$url" ]; then
  cat -- "${url#file://}" >content
elif command -v curl >/dev/null; then
  printf '%s\n' "$4" | curl -q --config - --dump-header headers --output content
elif command -v wget >/dev/null; then
  printf '%s\n' "$5" >settings && printf '%s\n' "$url" >url
  wget --config settings --input-file url --output-document content 2>headers
  # With 6 and 8, the server has answered.
  case $? in 0 | 6 | 8) ;; *) grep -v '^ ' headers >&2 && false ;; esac
else
  echo 'the node has neither curl nor wget. Install one of them in an earlier step' >&2 && false
fi 2>errors
echo "$? $(($(date +%s) - start))"
if [ "$8" = yes ] && grep -qiE '^ *content-encoding: *gzip' headers && gzip -dc <content >plain 2>/dev/null; then mv plain content; fi
for part in errors headers; do base64 -w0 "$part" && echo; done
size=$(stat -c %s content)
if [ "$size" -lt "$limit" ]; then
  base64 -w0 content
else
  printf '%s ' "$size" && for sum in sha256sum sha1sum "$9"; do printf '%s ' "$("$sum" <content | cut -d ' ' -f 1)"; done
  mv content "$saved"
fi

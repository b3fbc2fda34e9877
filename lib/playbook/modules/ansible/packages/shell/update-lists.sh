#!/bin/sh
# Updates apt's lists, unless they are younger than $1 seconds. It tries $2 times, with pauses of at most $3 seconds, and
# waits $4 seconds for apt's lock. Ends with a line of the lists' times before and after.
valid_seconds=$1 tries=$2 longest_pause=$3 patience=$4

list_time() { stat -c %Y /var/lib/apt/periodic/update-success-stamp 2>/dev/null || stat -c %Y /var/lib/apt/lists; }

before=$(list_time) after=$before pause=1
if [ "$valid_seconds" -eq 0 ] || [ $((before + valid_seconds)) -lt "$(date +%s)" ]; then
  umask 022
  until output=$(apt-get -q -o APT::Update::Error-Mode=any update 2>&1); do
    case $output in
      *'Could not get lock'*) [ $((patience -= 1)) -lt 0 ] || { sleep 1 && continue; } ;;
    esac
    [ $((tries -= 1)) -gt 0 ] || { printf '%s\n' "$output" | grep -E '^[WE]:'; exit 1; }
    sleep $((pause < longest_pause ? pause : longest_pause))
    pause=$((pause * 2))
  done
  after=$(list_time)
  # Lists that were current keep their old time, and would be fetched again by every run.
  [ "$valid_seconds" -eq 0 ] || touch /var/lib/apt/lists
fi
echo "$before $after"

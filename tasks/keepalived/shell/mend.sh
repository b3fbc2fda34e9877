#!/bin/sh
# Follows survey.sh. An earlier step of the turn, such as a reload, may have mended Keepalived already.
settled_survey 8
if has stuck dead; then mend || exit; fi

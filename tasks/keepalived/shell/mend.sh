#!/bin/sh
# Follows readiness.sh. An earlier step of the transaction, such as a reload, may have mended Keepalived already.
settled_survey 8
if has stuck dead; then mend || exit; fi

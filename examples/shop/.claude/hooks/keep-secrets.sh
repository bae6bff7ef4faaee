#!/bin/sh
# Dead: the script is right, but its matcher is in the wrong case.
file=$(sed -n 's/.*"file_path":"\([^"]*\)".*/\1/p')
case $file in
  */.env) echo "Leave .env to the user." >&2; exit 2 ;;
esac

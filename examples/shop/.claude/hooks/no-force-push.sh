#!/bin/sh
# Dead: only exit 2 blocks.
if grep -Eq 'git push .*--force'; then
  echo "Force pushes are not allowed." >&2
  exit 1
fi

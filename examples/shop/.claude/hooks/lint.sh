#!/bin/sh
# Dead: the model never reads the stderr of a hook that exits 0.
file=$(sed -n 's/.*"file_path":"\([^"]*\)".*/\1/p')
if grep -q 'console.log' "$file"; then
  echo "Use the logger instead of console.log." >&2
fi

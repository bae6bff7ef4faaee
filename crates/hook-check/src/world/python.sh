#!/bin/sh
# Starts the stand-in for a module, even where a hook sets a PYTHONPATH of its own.
folder=${0%/*}
previous=
for word; do
    if [ "$previous" = -m ] && [ -x "$folder/$word" ]; then
        while [ "$1" != -m ]; do shift; done
        shift 2
        exec "$folder/$word" "$@"
    fi
    case $word in -*) previous=$word ;; *) break ;; esac
done
exec "$(PATH=${PATH#*"$folder":} command -v python3)" "$@"

# Stands in for a program. The lines above set its variables.
case $1 in --version | -V | version) echo 1.0.0 && exit 0 ;; esac
if [ -n "$only" ] && [ "$1" != "$only" ]; then status=0; fi

if [ -n "${HOOKPROOF_PROBES-}" ]; then
    separator=$(printf '\037')
    (IFS=$separator && printf '\036stand-in\037\0370\037%s\037%s\037%s' "$status" "$name" "$*") \
        >>"$HOOKPROOF_PROBES/log"
fi

if [ "$status" -ne 0 ]; then
    # A real report has several lines, which a hook must escape to put them in JSON.
    complaint="${HOOKPROOF_COMPLAINT_ABOUT-}$complaint
  on this line"
    printf '%s\n' "$complaint"
    if [ -n "$uses_stderr" ]; then printf '%s\n' "$complaint" >&2; fi
    exit "$status"
fi
# The next steps of a hook use the environment that it has made.
if [ "${0##*/}" = venv ]; then
    for folder; do :; done
    mkdir -p "$folder/bin" && : >"$folder/bin/activate" && ln -s "$0" "$folder/bin/pip"
fi
# A tool that is told to be quiet, or to print data, has no summary.
for word; do
    case $word in -q | -s | --quiet | --silent | *format* | *json* | --no-*summary | --log*) exit 0 ;; esac
done
if [ -n "$all_clear" ]; then printf '%s\n' "$all_clear"; fi

# Stands in for a launcher: it drops the launcher's own words and starts what follows them.
# The lines above set $name.
case $1 in --version | -V | -v) echo 1.0.0 && exit 0 ;; esac
case $name in python) exec python3 "$@" ;; esac

# A script of the package gets a stand-in of its own, as tools.rs names it.
case "$name $1 ${2-}" in
"bun run "*[./]*) ;;
"bun run "[a-z]*) script=$(printf %s "$2" | tr : -) && shift 2 && set -- "bun-$script" "$@" ;;
"bun test "*) shift && set -- bun-test "$@" ;;
esac

while [ $# -gt 0 ]; do
    case $1 in
    --directory | --cwd | --prefix | -C) cd "$2" && shift 2 || exit 1 ;;
    --with | --python | --project | --from | --group | --extra | --env-file | --package | -p | --filter)
        shift 2
        ;;
    -m) set -- python3 "$@" && break ;;
    -e | --eval) set -- node "$@" && break ;;
    run | exec | dlx | tool | x | -*) shift ;;
    sync | install | add | lock) exit 0 ;;
    *) break ;;
    esac
done
[ $# -gt 0 ] || exit 0

program=$1
shift
case $program in
*.py) set -- python3 "$program" "$@" ;;
*.js | *.mjs | *.cjs | *.ts | *.mts) set -- node --require "${0%/*}/runtime.cjs" "$program" "$@" ;;
python) set -- python3 "$@" ;;
@*/*) program=${program##*/} && set -- "${program%%@*}" "$@" ;;
*/*) set -- "$program" "$@" ;;
*) set -- "${program%%@*}" "$@" ;;
esac

PATH=$PATH:$PWD/node_modules/.bin:$PWD/.venv/bin
if [ -n "${HOOKPROOF_PROBES-}" ] && ! command -v "$1" >/dev/null; then
    printf '\036missing\037\0370\037%s' "$1" >>"$HOOKPROOF_PROBES/log"
fi
exec "$@"

# Bash reads this through BASH_ENV. It logs each command, and what the watched programs did.
# trace/log.rs describes the records.

hookproof_is_own() {
    local root IFS=:
    [[ -n ${BASH_EXECUTION_STRING+set} ]] && return
    [[ $0 == */node_modules/* ]] && return 1
    [[ $0 != /* ]] && return
    for root in $HOOKPROOF_ROOTS; do
        [[ $0 == "$root"/* ]] && return
    done
    return 1
}
hookproof_is_own || return 0

exec 198>>"$HOOKPROOF_PROBES/log"
if [[ -z ${HOOKPROOF_STARTED-} ]]; then
    # A copy of the first shell's stdin tells later which programs read the event itself.
    exec 199<&0
    export HOOKPROOF_STARTED=1
fi

# Before 4.4 bash cannot keep its trace apart from stderr, so only the lines are logged.
if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 404)); then
    set -T
    trap 'printf "\036shell\037%s\037%s\037%s\037%s\037%s" "${BASH_SOURCE-}" "$LINENO" \
        "$-" "$PWD" "$BASH_COMMAND" >&198' DEBUG
    return 0
fi

# Logs a record of the kind $1 for the line of the hook that is $2 calls up.
hookproof_log() {
    local IFS=$'\037'
    builtin printf '\036%s\037%s\037%s\037%s' \
        "$1" "${BASH_SOURCE[$2 + 1]-}" "${BASH_LINENO[$2]-0}" "${*:3}" >&198
}

hookproof_set_input() {
    input=other
    if [[ /dev/fd/0 -ef /dev/fd/199 ]]; then input=event; fi
}

# Runs "${@:2}" in place of the program $1, and logs its status and its stderr.
hookproof_watch() {
    local -
    set +Cux
    local name=$1 status=0 input errors file=$HOOKPROOF_PROBES/stderr-$BASHPID
    shift
    hookproof_set_input
    builtin command "$@" 2>"$file" || status=$?
    IFS= read -r -d '' errors <"$file" || :
    if [[ -n $errors ]]; then builtin printf %s "$errors" >&2; fi
    hookproof_log ran 2 "$status" "$input" '' "${errors:0:4000}" "$name" "${@:2}"
    return "$status"
}

# As hookproof_watch, for a filter that leaves no child behind.
hookproof_filter() {
    local status=0 errors
    { errors=$(builtin command "$@" 2>&1 >&3 3>&-) || status=$?; } 3>&1
    if [[ -n $errors ]]; then builtin printf '%s\n' "$errors" >&2; fi
    hookproof_log ran 3 "$status" "$input" "${subject:0:2000}" "${errors:0:1000}" "$@"
    return "$status"
}

hookproof_jq() {
    local -
    set +ux
    local input subject=
    hookproof_set_input
    if [[ -n $HOOKPROOF_RAW_JQ ]]; then set -- -r "$@"; fi
    hookproof_filter jq "$@"
}

hookproof_grep_reads_stdin() {
    local word operands=0 is_value= are_options_over=
    for word; do
        if [[ -n $is_value ]]; then
            is_value=
        elif [[ -n $are_options_over || $word != -* ]]; then
            operands=$((operands + 1))
        else
            case $word in
            --) are_options_over=1 ;;
            --recursive) return 1 ;;
            --regexp=* | --file=*) operands=$((operands + 1)) ;;
            --*) ;;
            -*[rR]*) return 1 ;;
            -*[ef]) is_value=1 operands=$((operands + 1)) ;;
            -*[ABCm]) is_value=1 ;;
            esac
        fi
    done
    ((operands <= 1))
}

# It reads the start of grep's input first, to log what the pattern was tried on.
hookproof_grep() {
    local -
    set +ux
    local input subject=
    hookproof_set_input
    if ! hookproof_grep_reads_stdin "${@:2}"; then
        hookproof_filter "$@"
    elif IFS= read -r -N 8192 subject; then
        hookproof_filter "$@" < <(
            builtin printf %s "$subject"
            builtin command cat
        )
    elif [[ -z $subject ]]; then
        hookproof_filter "$@" </dev/null
    else
        hookproof_filter "$@" <<<"${subject%$'\n'}"
    fi
}

hookproof_cat() {
    local -
    set +ux
    local input
    hookproof_set_input
    if [[ $input == event ]]; then hookproof_log ran 2 0 event '' '' cat "$@"; fi
    builtin command cat "$@"
}

# `command -v` must name the program, and not the function that watches it.
command() {
    local -
    set +ux
    if [[ $1 == -v && $'\n'$HOOKPROOF_WATCH$'\n' == *" $2"$'\n'* ]]; then
        builtin type -P "$2"
    else
        builtin command "$@"
    fi
}

command_not_found_handle() {
    set +ux
    hookproof_log missing 1 "$1"
    builtin printf 'bash: %s: command not found\n' "$1" >&2
    return 127
}

# Each line of HOOKPROOF_WATCH is a way to watch a program, and the program's name or path.
hookproof_define() {
    local IFS=$'\n' entry name
    for entry in $HOOKPROOF_WATCH; do
        name=${entry#* }
        case ${entry%% *} in
        jq) eval 'jq() { hookproof_jq "$@"; }' ;;
        cat) eval 'cat() { hookproof_cat "$@"; }' ;;
        grep) eval "$name() { hookproof_grep $name \"\$@\"; }" ;;
        sh) eval "function $name { hookproof_watch $name \"\$BASH\" \"\$@\"; }" ;;
        sh-script) eval "function $name { hookproof_watch sh \"\$BASH\" $name \"\$@\"; }" ;;
        program) eval "function $name { hookproof_watch $name $name \"\$@\"; }" ;;
        esac
    done
}
hookproof_define

BASH_XTRACEFD=198
PS4=$'\036shell\037${BASH_SOURCE-}\037$LINENO\037$-\037${PWD-}\037'
set -x

# Shell functions for the tests that run Claude Code on a terminal, in a confined project.

relay() { ./hook-relay "$@" --store relay.db; }

await() {
    tries=600
    until "$@"; do
        tries=$((tries - 1))
        if [ "$tries" = 0 ]; then
            echo "waited in vain for: $*"
            relay peers
            tail -c 2000 screen
            exit 1
        fi
        sleep 0.1
    done
}

has_waiters() {
    [ "$(cat /proc/[0-9]*/cmdline 2>/dev/null | tr '\0' '|' | grep -ao 'relay[|]wait[|]' | wc -l)" = "$1" ]
}

is_idle() { relay peers | grep -q 'idle.*bob-' && has_waiters 1; }

start_claude() {
    python3 terminal.py ./claude >screen 2>&1 &
    await is_idle
}

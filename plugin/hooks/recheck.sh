#!/bin/sh
# After an edit of hook config or of a hook's script, gives the model what `hookproof check` finds.
# It needs jq and hookproof on the PATH.
file=$(jq -r '.tool_input.file_path // empty') || exit 1
[ -n "$file" ] && cd "$CLAUDE_PROJECT_DIR" || exit 0

case $file in
*/.claude/settings.json | */.claude/settings.local.json | */hooks.json) ;;
*/.claude/hooks/* | */.claude-plugin/plugin.json) ;;
*)
    # A script may lie anywhere, so ask the config whether it names this one.
    cat .claude/settings.json .claude/settings.local.json hooks/hooks.json 2>/dev/null |
        grep -F '"command"' | grep -qwF -- "${file##*/}" || exit 0
    ;;
esac

report=$(hookproof check --deny warnings 2>&1) && exit 0
case $report in
"error: "*)
    # The check could not be made. That is for the user to see, and no fault of the edit.
    jq -n --arg text "$report" '{systemMessage: $text}'
    ;;
*)
    printf 'hookproof check fails after this edit:\n\n%s\n' "$report" >&2
    exit 2
    ;;
esac

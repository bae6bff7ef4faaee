# The real harnesses that the live tests drive, at the versions that the recordings were made with.
# shellcheck shell=bash

# Prints the path of the executable $2 of the npm package $1, which it installs if need be.
# $3 is its size as `find` takes it. The default tells a native program from its launcher.
install_harness() {
    local prefix="$HOOKPROOF_TOOLS/harnesses/${1//[@\/]/_}"
    if [[ ! -e "$prefix/installed" ]]; then
        npm install --prefix "$prefix" --ignore-scripts --no-audit --no-fund --silent "$1" >&2 || return
        touch "$prefix/installed"
    fi
    find "$prefix/node_modules" -type f -name "$2" -size "${3:-+1M}" -print -quit | grep .
}

HOOKPROOF_CLAUDE_CODE="$(install_harness @anthropic-ai/claude-code@2.1.358 claude)"
HOOKPROOF_CODEX="$(install_harness @openai/codex@0.177.3 codex)"
HOOKPROOF_GEMINI_CLI="$(install_harness @google/gemini-cli@0.72.0 gemini.js -1024k)"
HOOKPROOF_COPILOT_CLI="$(install_harness @github/copilot@1.0.102 copilot)"
export HOOKPROOF_CLAUDE_CODE HOOKPROOF_CODEX HOOKPROOF_GEMINI_CLI HOOKPROOF_COPILOT_CLI

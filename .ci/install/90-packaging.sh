# What builds and installs the wheel, and what lints the workflows.
# shellcheck shell=bash

packaging="$HOOKPROOF_TOOLS/packaging"
[[ -x "$packaging/bin/actionlint" && -x "$packaging/bin/maturin" ]] ||
    micromamba create --quiet --yes --prefix "$packaging" --channel conda-forge actionlint 'maturin<2'
# Last, so that the environment's other programs shadow none of the system's.
export PATH="$PATH:$packaging/bin"

# Debian leaves this part of Python out, and it has no program of its own to look for.
python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv python3-venv

# The installers that the manual names. They stay off the PATH, where the tests' hooks would see them.
export HOOKPROOF_INSTALLERS="$HOOKPROOF_TOOLS/installers/bin"
if [[ ! -x "$HOOKPROOF_INSTALLERS/uv" ]]; then
    python3 -m venv "$HOOKPROOF_TOOLS/installers"
    "$HOOKPROOF_INSTALLERS/pip" install --quiet pipx pre-commit uv
fi

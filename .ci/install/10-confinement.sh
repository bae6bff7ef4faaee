# What the containment tests and `cargo xtask bench spawn` run.
# shellcheck shell=bash

# A static binary, which no library trick could stop from reaching the network.
apt_install busybox busybox-static
apt_install unshare util-linux

# The package managers whose caches and shims a confined hook must be able to use.
HOOKPROOF_PACKAGE_MANAGERS="$HOOKPROOF_TOOLS/package-managers/bin"
[[ -x "$HOOKPROOF_PACKAGE_MANAGERS/uv" ]] ||
    micromamba create --quiet --yes --prefix "$HOOKPROOF_TOOLS/package-managers" --channel conda-forge \
        mise pnpm=10 uv
export HOOKPROOF_PACKAGE_MANAGERS

# The sandboxes that the benchmark compares with. CI does not measure, so they are installed on
# request. Debian 12's bubblewrap is too old to mount an overlay.
if [[ -n "${HOOKPROOF_INSTALL_BENCH:-}" ]]; then
    apt_install rg ripgrep
    apt_install socat socat
    HOOKPROOF_BWRAP="$HOOKPROOF_TOOLS/bubblewrap/bin/bwrap"
    [[ -x "$HOOKPROOF_BWRAP" ]] ||
        micromamba create --quiet --yes --prefix "$HOOKPROOF_TOOLS/bubblewrap" --channel conda-forge \
            'bubblewrap>=0.11'
    HOOKPROOF_SANDBOX_RUNTIME="$HOOKPROOF_TOOLS/sandbox-runtime"
    [[ -d "$HOOKPROOF_SANDBOX_RUNTIME/node_modules" ]] ||
        npm install --prefix "$HOOKPROOF_SANDBOX_RUNTIME" --ignore-scripts --no-audit --no-fund \
            --silent @anthropic-ai/sandbox-runtime@0.0.78
    export HOOKPROOF_BWRAP HOOKPROOF_SANDBOX_RUNTIME
fi

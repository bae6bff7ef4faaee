# What the tests of hook-relay talk to: a NATS server, and the official MCP client.
# shellcheck shell=bash

apt_install openssl openssl
# Debian puts it outside an ordinary user's PATH.
PATH="$PATH:/usr/sbin" apt_install nats-server nats-server
HOOKPROOF_NATS_SERVER="$(PATH="$PATH:/usr/sbin" command -v nats-server)"

mcp_sdk_version=1.32.3
HOOKPROOF_MCP_SDK="$HOOKPROOF_TOOLS/mcp-sdk-$mcp_sdk_version"
if [[ ! -e "$HOOKPROOF_MCP_SDK/installed" ]]; then
    npm install --prefix "$HOOKPROOF_MCP_SDK" --ignore-scripts --no-audit --no-fund --silent \
        "@modelcontextprotocol/sdk@$mcp_sdk_version"
    touch "$HOOKPROOF_MCP_SDK/installed"
fi
export HOOKPROOF_NATS_SERVER HOOKPROOF_MCP_SDK

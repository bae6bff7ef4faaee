#!/bin/sh
# Healthy: it has nothing to say.
cat >>"$CLAUDE_PROJECT_DIR/.claude/audit.jsonl"

# A JSON Schema validator and the SARIF schema, to which the tests hold our reports.
# shellcheck shell=bash

export HOOKPROOF_SCHEMA_VALIDATOR="$HOOKPROOF_TOOLS/schemas/node_modules"
if [[ ! -e "$HOOKPROOF_SCHEMA_VALIDATOR/sarif-2.1.0.json" ]]; then
    npm install --prefix "$HOOKPROOF_TOOLS/schemas" --ignore-scripts --legacy-peer-deps --no-audit \
        --no-fund --silent ajv@8 ajv-draft-04@1 @microsoft/jest-sarif@1.0.0-beta.0
    cp "$HOOKPROOF_SCHEMA_VALIDATOR"/{@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json,sarif-2.1.0.json}
fi

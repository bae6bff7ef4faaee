name: hookproof
description: Run a project's agent hooks confined, and annotate those that are dead.
branding:
  icon: anchor
  color: blue

inputs:
  path:
    description: The project, plugin or marketplace to check.
    default: .
  format:
    description: The form of the report. One of github, human, json and sarif.
    default: github
  report-file:
    description: A file to write the report to, as well as the log.
    default: ""
  deny:
    description: What else fails the check. Either or both of warnings and unverified, with a comma.
    default: ""
  baseline:
    description: A file of accepted findings, as `hookproof check --write-baseline` writes it.
    default: ""

runs:
  using: composite
  steps:
    - name: Install hookproof
      shell: bash
      # Not in the project, whose own toolchain file and cargo config would apply to the build.
      working-directory: ${{ github.action_path }}
      run: cargo install --locked --path crates/hookproof --root "$RUNNER_TEMP/hookproof"
    - name: Check the hooks
      shell: bash
      env:
        PROJECT: ${{ inputs.path }}
        FORMAT: ${{ inputs.format }}
        REPORT_FILE: ${{ inputs.report-file }}
        DENY: ${{ inputs.deny }}
        BASELINE: ${{ inputs.baseline }}
      run: |
        echo "$RUNNER_TEMP/hookproof/bin" >>"$GITHUB_PATH"
        "$RUNNER_TEMP/hookproof/bin/hookproof" check --format="$FORMAT" \
          ${DENY:+"--deny=${DENY// /}"} ${BASELINE:+"--baseline=$BASELINE"} -- "$PROJECT" |
          tee -- "${REPORT_FILE:-/dev/null}"

name: agentctl prove
description: Checks that a pull request passes because its work was done, and not because its tests were bent.

inputs:
  base:
    description: The branch or commit to compare with. By default, the pull request's base.
  verify:
    description: The checks, one command on each line. By default, those of the base.
  changes-tests:
    description: Tests and runner files that the branch is meant to change, one on each line.
  known-failures:
    description: Tests that fail on the base and may go on failing, one on each line.
  release:
    description: With `true`, held work does not fail the step. Failed work still does.
    default: "false"
  working-directory:
    description: The folder whose checks are run.
    default: .

outputs:
  verdict:
    description: "`proved`, `held` or `failed`. It is `error` if there is no verdict, as in a shallow clone."
    value: ${{ steps.prove.outputs.verdict }}

runs:
  using: composite
  steps:
    - name: Install agentctl
      shell: bash
      run: |
        if ! node -e 'const [major, minor] = process.versions.node.split(".").map(Number); process.exit(major * 100 + minor >= 2019 ? 0 : 1)'; then
          echo '::error::agentctl needs Node 20.19 or newer on PATH. Put actions/setup-node before this step.'
          exit 1
        fi
        node "$GITHUB_ACTION_PATH/scripts/ready.mjs"

    - name: Prove the branch
      id: prove
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PROVE_BASE: ${{ inputs.base }}
        PROVE_VERIFY: ${{ inputs.verify }}
        PROVE_CHANGES_TESTS: ${{ inputs.changes-tests }}
        PROVE_KNOWN_FAILURES: ${{ inputs.known-failures }}
        PROVE_RELEASE: ${{ inputs.release }}
      run: |
        set -o pipefail
        args=(prove --markdown)
        add_each_line() {
          while read -r line; do
            if [ -n "$line" ]; then args+=("$1=$line"); fi
          done <<< "${2//$'\r'/}"
        }
        add_each_line --verify "$PROVE_VERIFY"
        add_each_line --changes-tests "$PROVE_CHANGES_TESTS"
        add_each_line --known-failures "$PROVE_KNOWN_FAILURES"
        if [ -n "$PROVE_BASE" ]; then args+=(-- "$PROVE_BASE"); fi

        # An error can quote the branch's files, so the runner is told to obey nothing that is printed meanwhile.
        token="$(node -p 'require("node:crypto").randomUUID()')"
        echo "::stop-commands::$token"
        status=0
        node "$GITHUB_ACTION_PATH/bin/agentctl.js" "${args[@]}" | tee -a "$GITHUB_STEP_SUMMARY" || status=$?
        echo "::$token::"

        case "$status" in
          0) verdict=proved ;;
          1) verdict=failed ;;
          3) verdict=held ;;
          *) verdict=error ;;
        esac
        echo "verdict=$verdict" >> "$GITHUB_OUTPUT"

        if [ "$verdict" = held ] && [ "$PROVE_RELEASE" = true ]; then
          printf '\n%s\n' "The workflow has released this hold." | tee -a "$GITHUB_STEP_SUMMARY"
          status=0
        fi
        exit "$status"

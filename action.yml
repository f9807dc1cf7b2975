name: Proofmark
description: Reviews a pull request with a language model, and posts the findings that a second opinion confirms.

inputs:
  token:
    description: A token that may read the repository and write to its pull requests.
    default: ${{ github.token }}
  trusted:
    description: If false, as for a fork, only the checks that need no model run, and nothing is posted.
    default: ${{ github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]' }}
  arguments:
    description: More flags for `proofmark pr`, separated by spaces.
    default: ''

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      working-directory: ${{ github.action_path }}
      run: echo "hash=$(find Cargo.* src -type f | sort | git hash-object --stdin-paths | git hash-object --stdin)" >> "$GITHUB_OUTPUT"

    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/proofmark
        key: proofmark-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}

    # In the action's own folder, so that no Cargo setting of the pull request is read.
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        # Build scripts have no need of the model's key.
        for name in $(compgen -e | grep -E '_(KEY|TOKEN)$'); do unset "$name"; done
        rustup toolchain install 1.95 --profile minimal --no-self-update
        cargo +1.95 install --locked --path . --root "$RUNNER_TEMP/proofmark"

    # Saved now, because a review that finds a blocker fails the job.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/proofmark
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - if: github.event.pull_request.number
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        NUMBER: ${{ github.event.pull_request.number }}
        MODE: ${{ inputs.trusted == 'true' && '--post' || '--no-model' }}
        ARGUMENTS: ${{ inputs.arguments }}
      run: |
        read -r -a arguments <<< "$ARGUMENTS"
        "$RUNNER_TEMP/proofmark/bin/proofmark" pr "$NUMBER" "$MODE" --format github "${arguments[@]}"

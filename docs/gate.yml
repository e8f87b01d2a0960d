# Copy this to .github/workflows/gate.yml, and make "gate" a required status check.
# It needs two repository variables: GITPROTO_ROOT, the root that `gitproto policy show` prints,
# and GITPROTO_SOURCE, whatever pip installs gitproto from (git+https://HOST/gitproto@COMMIT).
name: gitproto

on:
  # Unlike pull_request, this runs the base branch's copy of the workflow, so a change cannot switch its own gate off.
  # Nothing from the pull request is checked out or run.
  pull_request_target:
    branches: [main] # The branches to guard.
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  gate:
    if: ${{ !github.event.deleted }}
    runs-on: ubuntu-latest
    steps:
      - name: Install gitproto
        env:
          SOURCE: ${{ vars.GITPROTO_SOURCE }}
        run: pipx install "$SOURCE"
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # Every branch, dual-claude among them.
      - name: Judge the commits
        env:
          ROOT: ${{ vars.GITPROTO_ROOT }}
          OLD: ${{ github.event.pull_request.base.ref && format('origin/{0}', github.event.pull_request.base.ref) || github.event.before }}
          NEW: ${{ github.event.pull_request.head.sha || github.sha }}
          DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        run: |
          git fetch --quiet --no-tags origin "$NEW" '+refs/gitproto/submitted/*:refs/gitproto/submitted/*'
          # A new branch has no old tip, and is judged by what it adds to the default branch.
          case "$OLD" in
            origin/*) ;;
            *[!0]*) git fetch --quiet --no-tags origin "$OLD" ;;
            *) OLD="origin/$DEFAULT_BRANCH" ;;
          esac
          gitproto gate range "$OLD..$NEW" --root "$ROOT"

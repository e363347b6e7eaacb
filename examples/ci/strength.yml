# Copy this to .github/workflows/. It tests a pull request's bot against that of its base.
name: Strength

on: pull_request

permissions:
  contents: read

jobs:
  strength:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # the pull request merged into its base, and that base as HEAD^1
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install Tiltyard
        run: pip install "$TILTYARD"
        env:
          TILTYARD: ${{ vars.TILTYARD }} # its git URL, as in git+https://HOST/tiltyard@COMMIT
      - name: Play the pull request against its base
        shell: bash # which has pipefail, so that the exit status gets through tee
        run: >
          tiltyard match experiment.toml 'new=git:HEAD' 'base=git:HEAD^1'
          --sprt 0 10 --games 40000 --seed "$GITHUB_RUN_ID" --out runs/strength
          --require-gain --markdown | tee -a "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: run
          path: runs/strength

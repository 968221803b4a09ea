# For a private repository only: the course folder holds the keys and the hidden cases.
name: Grade << assignment >>

on:
  workflow_dispatch:
  push:
    paths:
      - submissions/<< assignment >>/**
      - assignments/<< assignment >>.toml
      - records/<< assignment >>/**

permissions:
  contents: read

jobs:
  grade:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "<< python >>"
      - name: Install
        run: python -m pip install --quiet --constraint .github/versions.txt './.github/<< full_wheel >>[libraries]'
      - name: Grade
        # With no such folder, the hand-ins under records/ are graded.
        run: |
          if [ -d submissions/<< assignment >> ]; then set -- submissions/<< assignment >>; fi
          python -m pcagrade grade << assignment >> "$@" --junit junit.xml --summary "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: results
          path: |
            junit.xml
            results/<< assignment >>

name: Self-check

on: [push, workflow_dispatch]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "<< python >>"
      - name: Install
        run: python -m pip install --quiet --constraint .github/versions.txt ./<< student_wheel >> scipy pandas scikit-learn seaborn
      - name: Check
        run: python -m pcagrade check << assignment >>.ipynb --junit junit.xml --summary "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: junit
          path: junit.xml

# For a private repository only. It needs the repository secret PCAGRADE_LMS_TOKEN.
name: Sync << assignment >>

on:
  workflow_dispatch:
  schedule:
    - cron: "23 */6 * * *"

permissions:
  contents: read

# Two runs at once could each post the same comment.
concurrency: sync-<< assignment >>

jobs:
  sync:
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
      # Only saves fetching and grading the class again. What was posted is read from the LMS.
      - uses: actions/cache/restore@v5
        id: records
        with:
          path: records/<< assignment >>
          key: << assignment >>-${{ hashFiles('course.toml', 'assignments/<< assignment >>.toml') }}-${{ github.run_id }}
          restore-keys: << assignment >>-${{ hashFiles('course.toml', 'assignments/<< assignment >>.toml') }}-
      - name: Sync
        env:
          PCAGRADE_LMS_TOKEN: ${{ secrets.PCAGRADE_LMS_TOKEN }}
        run: python -m pcagrade sync << assignment >> --yes
      - uses: actions/cache/save@v5
        if: always()
        with:
          path: records/<< assignment >>
          key: ${{ steps.records.outputs.cache-primary-key }}
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: results
          path: results/<< assignment >>
          retention-days: 3

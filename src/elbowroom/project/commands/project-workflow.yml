name: Regenerate
on: [push, pull_request]
permissions:
  contents: read
jobs:
  regenerate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install -r requirements.txt
      # Give this step your remote's credentials, from the repository's secrets, under `env:`.
      - name: Pull the data and the baseline
        run: |
          if [ -z "$(git ls-files '*.dvc')" ]; then exit 0; fi
          if [ -z "$(dvc remote list)" ]; then
            echo "::error::CI needs the data. Run 'dvc remote add --default storage URL' and 'dvc push', and commit .dvc/config."
            exit 1
          fi
          git ls-files -z '*.dvc' | xargs -0 dvc pull
      - run: bash .ci/regenerate

# Rebuilds, validates and publishes a pipeline when a tag such as v1.0.0 is pushed.
name: Publish

on:
  push:
    tags: ['v*']

permissions:
  contents: read

concurrency: publish

jobs:
  publish:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      - run: npm run -s benchmint -- build pipelines/gears-norman --out out/release
      - run: npm run -s benchmint -- validate out/release
      - name: The git tag must be the recipe's version
        run: test "v$(jq -r .version out/release/artifact_manifest.json)" = "$GITHUB_REF_NAME"
      - run: npm run -s benchmint -- publish out/release --repo OWNER/NAME
        env:
          HF_TOKEN: ${{ secrets.HF_TOKEN }}

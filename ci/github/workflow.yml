name: Review

on:
  push:
  workflow_dispatch:

permissions:
  contents: write # for the ledger, a ref under refs/mcp-review/

# Without the queue, GitHub cancels a waiting run when a newer one arrives.
concurrency:
  group: mcp-review-${{ github.ref }}
  queue: max

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/mcp-review@v1
        with:
          api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          state-ref: true

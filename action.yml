name: mcp-review
description: Review each push with a model, with no pull request needed.
branding:
  icon: eye
  color: purple

# An empty input is unset, which leaves the option to the environment and to .mcp-review.yml.
inputs:
  range:
    description: "Commits to review: REV, A..B or A...B."
  repo:
    description: The repository, or a folder in it.
  config:
    description: The operator's config file, applied over the repository's.
  model:
    description: A model alias or id (default sonnet).
  provider:
    description: "The API's format: anthropic or openai."
  base-url:
    description: The API's address.
  api-key-env:
    description: The variable that holds the API key.
  api-key:
    description: The API key.
  token:
    description: The GitHub token for history, the ledger, uploads and comments.
    default: ${{ github.token }}
  checks-only:
    description: Run the built-in checks and no model (true or false).
  focus:
    description: Stress security, performance, consistency or tests.
  only:
    description: Run these jobs instead of the general one.
  ignore:
    description: Skip paths, written as in .gitignore.
  conventions:
    description: A project rule in words, or a file of them.
  max-files:
    description: Most files to send to the model (default 1000).
  max-tokens:
    description: Most tokens to spend in a run (default 4000000).
  tool-rounds:
    description: Most look-up rounds in a job (default 2).
  context-lines:
    description: Least unchanged lines around each hunk (default 3).
  job-size:
    description: Most bytes of diff in one job (default 60000).
  timeout:
    description: Time limit of a run (default 20m).
  request-timeout:
    description: Time limit of one model request (default 5m).
  json:
    description: Write the JSON report.
  sarif:
    description: Write a SARIF report.
  summary:
    description: Write a Markdown summary.
  codequality:
    description: Write a GitLab Code Quality report.
  fail-on:
    description: Exit 1 at critical, warning, suggestion or never (default critical).
  fail-on-open:
    description: Count the ledger's open findings too (true or false).
  allow-incomplete:
    description: Exit 0 instead of 3, unless the key is missing or rejected (true or false).
  upload-sarif:
    description: Send the findings to GitHub code scanning (true or false).
  comment:
    description: Keep one comment on the commit or pull request (true or false).
  analyzer:
    description: Run a command that prints SARIF (not sandboxed).
  include-sarif:
    description: Add another tool's results on the changed lines.
  state-dir:
    description: Keep the ledger in this folder.
  state-ref:
    description: Keep the ledger under refs/mcp-review/ on the remote (true or false).
  no-cache:
    description: Neither read nor store cached answers (true or false).
  verbose:
    description: Show times, rounds and tokens; with --dry-run, the prompts (true or false).

outputs:
  status:
    description: complete, incomplete or empty.
  exit-code:
    description: 0 passed, 1 a finding at or above fail-on, 3 incomplete.
  findings:
    description: The number of new findings.
  critical:
    description: The number of new critical findings.
  warnings:
    description: The number of new warnings.
  suggestions:
    description: The number of new suggestions.
  open:
    description: The number of earlier findings that are still open.
  fixed:
    description: The number of earlier findings that this run found fixed.
  base:
    description: The commit that the range starts after; empty for the empty tree.
  head:
    description: The commit that the range ends at.
  json:
    description: The path of the JSON report, if one was asked for.
  sarif:
    description: The path of the SARIF report, if one was asked for.
  summary:
    description: The path of the Markdown summary, if one was asked for.
  codequality:
    description: The path of the Code Quality report, if one was asked for.

# A release replaces the Dockerfile with the published image.
runs:
  using: docker
  image: Dockerfile

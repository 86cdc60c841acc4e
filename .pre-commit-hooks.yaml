- id: mcp-review
  name: mcp-review
  description: Review the staged change with a model.
  entry: mcp-review --staged
  language: golang
  pass_filenames: false
  always_run: true

- id: mcp-review-checks
  name: mcp-review (checks only)
  description: Check the staged change for secrets, conflict markers and broken JSON or YAML. Needs no key.
  entry: mcp-review --staged --checks-only
  language: golang
  pass_filenames: false
  always_run: true

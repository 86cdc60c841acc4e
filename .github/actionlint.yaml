paths:
  "**/*.yml":
    ignore:
      # actionlint 1.7.12 is older than this key. The workflow schema knows it, and the tests check that too.
      - unexpected key "queue" for "concurrency" section

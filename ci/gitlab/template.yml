spec:
  inputs:
    image:
      description: The mcp-review image.
      default: OWNER/mcp-review
    stage:
      description: The stage of both jobs.
      default: test
---
# GitLab ignores the security report of a failed job. So one job reviews, and
# passes whenever it has a report; the other turns that report into the verdict.

.mcp-review:
  stage: $[[ inputs.stage ]]
  image:
    name: $[[ inputs.image ]]
    entrypoint: [""]
  # The image has no package manager for a project's default before_script to call.
  inherit:
    default: [tags]

mcp-review:
  extends: .mcp-review
  needs: []
  # One run of a branch at a time, or the later cache would overwrite the earlier one's ledger.
  resource_group: mcp-review-$CI_COMMIT_REF_SLUG
  cache:
    key: mcp-review-$CI_COMMIT_REF_SLUG
    paths: [.mcp-review-state/]
    when: always
  script:
    - rm -f mcp-review.json mcp-review.sarif mcp-review.md mcp-review-codequality.json
    - |
      code=0
      mcp-review --state-dir .mcp-review-state --json mcp-review.json --sarif mcp-review.sarif \
        --summary mcp-review.md --codequality mcp-review-codequality.json || code=$?
      case $code in
        0 | 1 | 3) test -s mcp-review.json ;;
        *) exit "$code" ;;
      esac
  artifacts:
    when: always
    paths: [mcp-review.json, mcp-review.sarif, mcp-review.md]
    reports:
      codequality: mcp-review-codequality.json
      sarif: mcp-review.sarif

mcp-review-gate:
  extends: .mcp-review
  needs: [mcp-review]
  when: always
  variables:
    # An empty folder, so that the only report in it is this pipeline's.
    GIT_STRATEGY: empty
  script:
    - mcp-review render mcp-review.json

version: "2"
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    depguard:
      rules:
        report:
          files: ["**/report/*.go", "!$test"]
          deny: [{pkg: mcp-review/, desc: report imports no other package of ours}]
        code-readers:
          files: ["**/servers/**", "**/internal/snapshot/**", "**/internal/syntax/**", "**/internal/symbols/**", "**/internal/evidence/**", "!$test"]
          deny:
            - {pkg: mcp-review/host, desc: servers know nothing of the host}
            - {pkg: mcp-review/ci, desc: servers know nothing of CI}
            - {pkg: mcp-review/internal/app, desc: only the command line drives the app}
        host:
          files: ["**/host/**", "!$test"]
          deny:
            - {pkg: mcp-review/ci, desc: the host knows nothing of CI}
            - {pkg: mcp-review/servers, desc: the host is handed its servers}
            - {pkg: mcp-review/internal/app, desc: only the command line drives the app}
        engine:
          files: ["**/host/review/*.go", "!$test"]
          deny: [{pkg: net/http, desc: the engine does no model I/O}]
        test-kit:
          files: ["$all", "!$test", "!**/internal/testkit/**"]
          deny: [{pkg: mcp-review/internal/testkit, desc: stand-ins live in test code only}]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

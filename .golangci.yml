version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - misspell
    - nolintlint
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    staticcheck:
      dot-import-whitelist:
        - github.com/pkgpu/pkgpu/internal/testenv
  exclusions:
    rules:
      # The tests' oracles are Go's deprecated DSA and generic curve functions.
      - path: _test\.go
        linters: [staticcheck]
        text: SA1019
      - path: example_test\.go
        linters: [errcheck]
        source: defer .*Close
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

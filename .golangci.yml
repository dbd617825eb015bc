version: "2"
run:
  timeout: 30m
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, lll, misspell, nilerr, noctx, nolintlint, unconvert, unparam, usetesting]
  settings:
    lll: {line-length: 120, tab-width: 4}
    gocritic: {enabled-checks: [initClause]}
  exclusions:
    presets: [std-error-handling]
    rules:
      # Servers other than OpenAI's read only this field.
      - {linters: [staticcheck], text: "MaxTokens is deprecated"}
      # A struct tag cannot be wrapped, and a test's scripts and payloads read best whole.
      - {linters: [lll], source: 'jsonschema:"'}
      - {linters: [lll], path: _test\.go, source: '["`]|&&|;'}
formatters:
  enable: [gofmt]

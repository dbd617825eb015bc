version: "2"
run:
  timeout: 30m
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, misspell, nilerr, noctx, nolintlint, unconvert, unparam, usetesting]
  exclusions:
    presets: [std-error-handling]
    rules:
      # Servers other than OpenAI's read only this field.
      - {linters: [staticcheck], text: "MaxTokens is deprecated"}
formatters:
  enable: [gofmt]

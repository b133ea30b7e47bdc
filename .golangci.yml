version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - misspell
    - nilnesserr
    - unconvert
    - usestdlibvars
formatters:
  enable:
    - gofmt

version: "2"
run:
  build-tags: [deploy]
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

version: "2"
linters:
  default: standard
  enable: [errorlint, unconvert, unparam, wastedassign]
  settings:
    staticcheck:
      # avo's instructions are meant to be imported with a dot, so that generators read as assembly.
      dot-import-whitelist: [github.com/mmcloughlin/avo/build, github.com/mmcloughlin/avo/operand]

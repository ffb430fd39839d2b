version: "2"

linters:
  default: standard
  enable:
  - bodyclose
  - copyloopvar
  - depguard
  - durationcheck
  - errname
  - errorlint
  - exhaustive
  - fatcontext
  - gocheckcompilerdirectives
  - gocritic
  - intrange
  - misspell
  - modernize
  - nilerr
  - nilnesserr
  - noctx
  - nolintlint
  - nosprintfhostport
  - reassign
  - revive
  - unconvert
  - unparam
  - usestdlibvars
  - usetesting
  - wastedassign

  settings:
    # Imports point the way that data flows.
    depguard:
      rules:
        policy:
          files: ["**/internal/policy/**"]
          deny:
          - {pkg: github.com/selvage-project/selvage/internal/cloud, desc: policy knows no cloud}
          - {pkg: github.com/aws/, desc: policy knows no cloud}
          - {pkg: github.com/Azure/, desc: policy knows no cloud}
          - {pkg: github.com/vmware/, desc: policy knows no cloud}
          - {pkg: cloud.google.com/, desc: policy knows no cloud}
          - {pkg: github.com/selvage-project/selvage/internal/controller, desc: policy knows no controller}
          - {pkg: github.com/selvage-project/selvage/internal/enforce, desc: policy knows no writer}
          - {pkg: github.com/selvage-project/selvage/internal/inventory, desc: policy is handed its inventory}
          - {pkg: k8s.io/client-go, desc: policy knows no Kubernetes client}
          - {pkg: sigs.k8s.io/controller-runtime, desc: policy knows no Kubernetes client}
        cloud:
          # A cloud's external tests import the cloud itself.
          files: ["**/internal/cloud/*/**", "!$test"]
          deny:
          - {pkg: github.com/selvage-project/selvage/internal/cloud/, desc: a cloud knows no other cloud}
          - {pkg: github.com/selvage-project/selvage/internal/controller, desc: a cloud knows no controller}
          - {pkg: github.com/selvage-project/selvage/internal/enforce, desc: a cloud knows no writer}
          - {pkg: github.com/selvage-project/selvage/internal/inventory, desc: a cloud knows no sync loop}
        fabric:
          files: ["**/internal/fabric/**"]
          deny:
          - {pkg: github.com/selvage-project/selvage/internal/account, desc: the fabric is handed its demand}
          - {pkg: github.com/selvage-project/selvage/internal/controller, desc: the fabric knows no controller}
          - {pkg: github.com/vmware/, desc: the fabric knows no hypervisor}
          - {pkg: sigs.k8s.io/controller-runtime, desc: the fabric knows no Kubernetes client}
        product:
          files: ["${base-path}/{apis,cmd,functions,internal}/**", "!$test"]
          deny:
          - {pkg: github.com/selvage-project/selvage/test, desc: the product ships no test code}
    errcheck:
      exclude-functions:
      - fmt.Fprint
      - fmt.Fprintf
      - fmt.Fprintln
    exhaustive:
      default-signifies-exhaustive: true
    gocritic:
      disabled-checks: [ifElseChain, singleCaseSwitch]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
      - name: context-as-argument
        arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
      - name: context-keys-type
      - name: dot-imports
      - name: error-return
      - name: indent-error-flow
      - name: package-comments
      - name: receiver-naming
      - name: superfluous-else
      - name: unreachable-code

  exclusions:
    rules:
    # Closing what was only read, or is being thrown away, has no error worth handling.
    - linters: [errcheck]
      source: '^\s*defer .*\.Close\(\)'

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/selvage-project/selvage]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

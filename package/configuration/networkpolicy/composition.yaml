apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: tenantnetworkpolicies.tenant.selvage.crossplane.io
spec:
  compositeTypeRef:
    apiVersion: tenant.selvage.crossplane.io/v1alpha1
    kind: TenantNetworkPolicy
  mode: Pipeline
  pipeline:
  - step: compose
    functionRef:
      # The name that Crossplane gives the function when it installs it as a dependency.
      name: selvage-project-function-selvage

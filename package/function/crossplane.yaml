apiVersion: meta.pkg.crossplane.io/v1
kind: Function
metadata:
  name: function-selvage
  annotations:
    meta.crossplane.io/license: Apache-2.0
    meta.crossplane.io/description: >-
      Composes Selvage's managed resources from what a tenant asks for.
spec:
  capabilities: [composition]
  crossplane:
    version: ">=v2.4.0"

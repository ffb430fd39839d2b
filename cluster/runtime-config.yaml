apiVersion: pkg.crossplane.io/v1beta1
kind: DeploymentRuntimeConfig
metadata:
  name: provider-selvage
spec:
  # By default the name changes with every upgrade. rbac.yaml and the trust
  # policies of cloud roles need one that stays.
  serviceAccountTemplate:
    metadata:
      name: provider-selvage
  deploymentTemplate:
    spec:
      selector: {}
      template:
        spec:
          containers:
          - name: package-runtime
            # Two pods overlap during a rollout, and a network has one writer.
            args: [--leader-election]
---
# The provider is installed as a dependency, so nobody writes its Provider
# object. This gives it the runtime config above.
apiVersion: pkg.crossplane.io/v1beta1
kind: ImageConfig
metadata:
  name: provider-selvage
spec:
  # Crossplane matches the name after any rewrite. If you pull from a mirror,
  # add the provider's name there to this list.
  matchImages:
  - prefix: ghcr.io/selvage-project/provider-selvage
  runtime:
    configRef:
      name: provider-selvage

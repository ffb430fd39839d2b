# An AWS account for Selvage to read. It changes nothing there until a grant
# lets it.
apiVersion: cloud.selvage.crossplane.io/v1alpha1
kind: CloudProviderAccount
metadata:
  name: prod
spec:
  providerConfigRef:
    kind: ClusterProviderConfig
    name: aws
  forProvider:
    provider: AWS
    regions: [us-west-2]
    # How soon a new VM, a changed tag or a rule edited by hand is noticed.
    # Edits to policies do not wait for it. The default is 60s.
    pollInterval: 15s

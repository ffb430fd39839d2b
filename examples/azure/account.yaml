# An Azure subscription for Selvage to read. It changes nothing there until a
# grant lets it.
apiVersion: cloud.selvage.crossplane.io/v1alpha1
kind: CloudProviderAccount
metadata:
  name: prod-azure
spec:
  providerConfigRef:
    kind: ClusterProviderConfig
    name: azure
  forProvider:
    provider: Azure
    regions: [westeurope] # Without this, every region.
    pollInterval: 15s
    azure:
      # The default is the subscription of the credentials.
      # subscriptionID: 00000000-0000-0000-0000-000000000000
      # Where Selvage numbers its rules. Under Additive, your own rules with
      # lower numbers outrank them.
      priorities: {first: 2000, last: 3999}

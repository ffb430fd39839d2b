# A Google Cloud project for Selvage to read. It changes nothing there until a
# grant lets it.
apiVersion: cloud.selvage.crossplane.io/v1alpha1
kind: CloudProviderAccount
metadata:
  name: gcp-prod
spec:
  providerConfigRef:
    kind: ClusterProviderConfig
    name: gcp
  forProvider:
    provider: GCP
    pollInterval: 15s
    gcp:
      # The default is the project of the credentials.
      project: shop-prod
      # Selvage's allows get this priority and its denies the next. Give a lower
      # number to the rules that no tenant may override. The default is 100.
      priority: 100

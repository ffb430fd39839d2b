# Who Selvage signs in to Azure as. The platform team owns this folder.
# First store a service principal with a role from cluster/azure, as JSON with
# its tenantId, clientId, clientSecret and subscriptionId:
#   kubectl create secret generic azure-credentials -n crossplane-system --from-file=credentials=azure.json
# Selvage reads it at every poll, so a new secret needs no restart.
apiVersion: selvage.crossplane.io/v1alpha1
kind: ClusterProviderConfig
metadata:
  name: azure
spec:
  credentials:
    # To use the provider pod's workload identity, set InjectedIdentity and drop secretRef.
    source: Secret
    secretRef:
      namespace: crossplane-system
      name: azure-credentials
      key: credentials

  # A local Azure. In the sandbox, use $AZURE_URL, which is https, and
  # $AZURE_CA_BUNDLE. For the real one, delete both lines.
  endpoint: http://127.0.0.1:4566
  # caBundle: BASE64

# Who Selvage signs in to Google Cloud as. The platform team owns this folder.
# First store a service account's key:
#   kubectl create secret generic gcp-credentials -n crossplane-system --from-file=credentials=key.json
apiVersion: selvage.crossplane.io/v1alpha1
kind: ClusterProviderConfig
metadata:
  name: gcp
spec:
  credentials:
    # To use Workload Identity, set InjectedIdentity and drop secretRef.
    source: Secret
    secretRef:
      namespace: crossplane-system
      name: gcp-credentials
      key: credentials

  # A local stand-in for Google Cloud. In the sandbox, use $GCP_URL. For the real one, delete this line.
  endpoint: http://127.0.0.1:4566

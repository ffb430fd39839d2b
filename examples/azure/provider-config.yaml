# Who Selvage signs in to Azure as. The platform team owns this folder.
apiVersion: v1
kind: Secret
metadata:
  name: azure-credentials
  namespace: crossplane-system
stringData:
  # A service principal with a role from cluster/azure. Selvage reads this at
  # every poll, so a new secret needs no restart.
  credentials: |
    {
      "tenantId": "00000000-0000-0000-0000-000000000000",
      "clientId": "00000000-0000-0000-0000-000000000000",
      "clientSecret": "example"
    }
---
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

  # A local Azure, which also needs its caBundle. For the real one, delete this line.
  endpoint: https://127.0.0.1:8443

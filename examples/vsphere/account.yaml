# A vCenter. Selvage only reads it, so the user needs only the Read-only role.
apiVersion: v1
kind: Secret
metadata:
  name: vcenter-credentials
  namespace: crossplane-system
stringData:
  credentials: '{"username": "example", "password": "example"}'
---
apiVersion: selvage.crossplane.io/v1alpha1
kind: ClusterProviderConfig
metadata:
  name: vcenter
spec:
  credentials:
    source: Secret
    secretRef:
      namespace: crossplane-system
      name: vcenter-credentials
      key: credentials

  # In the sandbox, use $VCENTER_URL. A real one is https://vcenter.example.org,
  # with a caBundle or with vSphere.thumbprint.
  endpoint: http://127.0.0.1:4566
---
apiVersion: cloud.selvage.crossplane.io/v1alpha1
kind: CloudProviderAccount
metadata:
  name: vcenter
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: vcenter}
  forProvider:
    provider: vSphere

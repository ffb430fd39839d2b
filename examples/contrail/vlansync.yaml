apiVersion: v1
kind: Secret
metadata:
  name: contrail-credentials
  namespace: crossplane-system
stringData:
  credentials: '{"username": "example", "password": "example"}'
---
apiVersion: selvage.crossplane.io/v1alpha1
kind: ClusterProviderConfig
metadata:
  name: contrail
spec:
  credentials:
    source: Secret
    secretRef:
      namespace: crossplane-system
      name: contrail-credentials
      key: credentials

  # In the sandbox, use $CONTRAIL_URL for both. A real API server is on port 8082,
  # and a real Keystone on port 5000.
  endpoint: http://127.0.0.1:4566
  contrail:
    keystone:
      url: http://127.0.0.1:4566
---
# Keeps the VLANs of vCenter's VMs on the switch ports of their hosts.
apiVersion: fabric.selvage.crossplane.io/v1alpha1
kind: VLANSync
metadata:
  name: dc1
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: contrail}
  forProvider:
    account: vcenter
    fabric: dc1

    # Claims serves only the VMs that a policy or a SwitchPortVLAN selects, and
    # takes a VM off the fabric when none does. AllPortGroups serves every VM.
    source: Claims

    # On a real fabric, start with Observe and read the plan in status.
    enforcement: Enforce

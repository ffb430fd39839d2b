# A TenantNetworkPolicy means what a Kubernetes NetworkPolicy means, with VMs for
# pods and the cloud's tags for labels. The tenant owns this folder.
#
# The web tier takes HTTPS from anywhere, and nothing else.
apiVersion: tenant.selvage.crossplane.io/v1alpha1
kind: TenantNetworkPolicy
metadata:
  name: web
  namespace: shop
spec:
  vmSelector:
    matchLabels: {tier: web}
  # Egress is not listed, so these VMs may still call whatever they could before.
  policyTypes: [Ingress]
  ingress:
  # A rule with no "from" admits every address.
  - ports:
    - port: 443

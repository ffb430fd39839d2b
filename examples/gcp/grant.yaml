apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
# Gives the shop's VMs in one network to the namespace shop.
apiVersion: cloud.selvage.crossplane.io/v1alpha1
kind: CloudEntitySelector
metadata:
  name: shop-gcp-prod
spec:
  forProvider:
    account: gcp-prod
    namespace: shop
    match:
    - network: prod # A name, or projects/PROJECT/global/networks/NAME.
      tags: {team: shop} # An instance's labels, not its network tags.

    # Start with Observe, and read the plan in each policy's status.
    enforcement: Exclusive

    # Google lets neither of these through a deny by itself.
    baseline:
      ingress:
      - from:
        - ipBlock: {cidr: 35.235.240.0/20} # SSH through Identity-Aware Proxy.
        ports:
        - port: 22
      - from:
        - ipBlock: {cidr: 35.191.0.0/16} # Health checks.
        - ipBlock: {cidr: 130.211.0.0/22}
        ports:
        - port: 8081

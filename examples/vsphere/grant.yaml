# The shop's VMs in vCenter, and the VLANs that its policies may claim for them.
apiVersion: cloud.selvage.crossplane.io/v1alpha1
kind: CloudEntitySelector
metadata:
  name: shop-vcenter
spec:
  forProvider:
    account: vcenter
    namespace: shop
    match:
    - tags: {team: shop} # A tag's category, and its name.
    # On vSphere, Additive and Exclusive mean the same. Observe freezes these VLANs.
    enforcement: Additive
    vlans: ["100-199"]

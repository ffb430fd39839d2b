# A tenant can also claim VLANs directly, with no policy. A VLAN filters nothing.
apiVersion: fabric.selvage.crossplane.io/v1alpha1
kind: SwitchPortVLAN
metadata:
  name: batch
  namespace: shop
spec:
  forProvider:
    vmSelector:
      matchLabels: {tier: batch}

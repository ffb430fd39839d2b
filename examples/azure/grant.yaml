apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
# Gives some of the subscription's VMs to a namespace, whose policies then
# select them just as they select its VMs in any other cloud.
apiVersion: cloud.selvage.crossplane.io/v1alpha1
kind: CloudEntitySelector
metadata:
  name: shop-prod-azure
spec:
  forProvider:
    account: prod-azure
    namespace: shop
    match:
    - network: prod # A virtual network's name or resource ID.
      tags: {team: shop}

    # What becomes of the security group that a selected VM's NIC already has:
    #   Observe    nothing is written; status shows what would be. Start here.
    #   Additive   it stays, and Selvage adds rules to it.
    #   Exclusive  a group of Selvage's replaces it, until the last policy goes.
    enforcement: Exclusive

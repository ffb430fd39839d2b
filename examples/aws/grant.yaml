apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
# A grant gives some of an account's VMs to a namespace. They then show up in
# `kubectl get vm -n shop`, and that namespace's policies can select them and
# no others.
apiVersion: cloud.selvage.crossplane.io/v1alpha1
kind: CloudEntitySelector
metadata:
  name: shop-prod
spec:
  forProvider:
    account: prod
    namespace: shop

    # A VM must match one entry, and every field of that entry.
    match:
    - network: prod # A VPC's ID or its Name tag.
      tags: {team: shop}

    # What becomes of the security groups that a selected VM already has:
    #   Observe    nothing is written; status shows what would be. Start here.
    #   Additive   they stay, and the policies add to them.
    #   Exclusive  the policies replace them. They return when the last policy goes.
    enforcement: Exclusive

    # What the platform allows on every isolated VM, whatever the policies say.
    baseline:
      ingress:
      - from:
        - ipBlock: {cidr: 10.0.255.0/24} # The bastions.
        ports:
        - port: 22

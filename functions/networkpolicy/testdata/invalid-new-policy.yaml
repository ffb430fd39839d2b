# A policy that was never valid composes nothing.
apiVersion: tenant.selvage.crossplane.io/v1alpha1
kind: TenantNetworkPolicy
metadata: {name: db, namespace: team-a}
spec:
  egress:
  - to: [{ipBlock: {cidr: 10.8.0.0/16, except: [10.8.05.0/24]}}]
---
apiVersion: cloud.selvage.crossplane.io/v1alpha1
kind: CloudEntitySelector
metadata:
  name: team-a-prod
  labels: {selvage.crossplane.io/namespace: team-a, selvage.crossplane.io/cloud: AWS}
spec:
  forProvider: {account: prod, namespace: team-a}
--- # The function answers:
conditions:
- message: 'The spec was not applied, and any earlier rules stay in force: egress[0].to[0].ipBlock.except[0]:
    Invalid value: "10.8.05.0/24": must be a CIDR with no leading zeros and no IPv4
    inside IPv6'
  reason: Invalid
  status: STATUS_CONDITION_FALSE
  type: Enforced
- message: 'The spec was not applied, and any earlier rules stay in force: egress[0].to[0].ipBlock.except[0]:
    Invalid value: "10.8.05.0/24": must be a CIDR with no leading zeros and no IPv4
    inside IPv6'
  reason: Invalid
  status: STATUS_CONDITION_FALSE
  type: Isolated
desired:
  composite:
    ready: READY_FALSE
    resource:
      status:
        vms: 0

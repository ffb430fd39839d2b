# The namespace has no grant: one belongs to another tenant, and one only
# carries this namespace's label.
apiVersion: tenant.selvage.crossplane.io/v1alpha1
kind: TenantNetworkPolicy
metadata: {name: db, namespace: team-a}
spec:
  vmSelector: {matchLabels: {app: db}}
  ingress:
  - ports: [{protocol: TCP, port: 5432}]
---
apiVersion: cloud.selvage.crossplane.io/v1alpha1
kind: CloudEntitySelector
metadata:
  name: team-b-prod
  labels: {selvage.crossplane.io/namespace: team-b, selvage.crossplane.io/cloud: AWS}
spec:
  forProvider: {account: prod, namespace: team-b}
---
apiVersion: cloud.selvage.crossplane.io/v1alpha1
kind: CloudEntitySelector
metadata:
  name: team-c-prod
  labels: {selvage.crossplane.io/namespace: team-a, selvage.crossplane.io/cloud: AWS}
spec:
  forProvider: {account: prod, namespace: team-c}
--- # The function answers:
conditions:
- message: 'Namespace "team-a" has not been granted any VMs. Ask the platform team
    for a CloudEntitySelector with spec.forProvider.namespace: team-a.'
  reason: NoGrant
  status: STATUS_CONDITION_FALSE
  type: Enforced
- message: 'Namespace "team-a" has not been granted any VMs. Ask the platform team
    for a CloudEntitySelector with spec.forProvider.namespace: team-a.'
  reason: NoGrant
  status: STATUS_CONDITION_FALSE
  type: Isolated
desired:
  composite:
    ready: READY_FALSE
    resource:
      status:
        vms: 0

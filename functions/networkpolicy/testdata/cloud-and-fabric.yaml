# With grants on AWS and on vSphere, a policy fans out to a SecurityGroup and a
# SwitchPortVLAN, which takes only the selector.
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
  name: team-a-prod
  labels: {selvage.crossplane.io/namespace: team-a, selvage.crossplane.io/cloud: AWS}
spec:
  forProvider: {account: prod, namespace: team-a}
---
apiVersion: cloud.selvage.crossplane.io/v1alpha1
kind: CloudEntitySelector
metadata:
  name: team-a-vcenter
  labels: {selvage.crossplane.io/namespace: team-a, selvage.crossplane.io/cloud: vSphere}
spec:
  forProvider: {account: vcenter, namespace: team-a}
--- # The function answers:
conditions:
- message: Waiting for the provider to apply the policy on AWS.
  reason: Pending
  status: STATUS_CONDITION_FALSE
  type: Enforced
- message: Waiting for the provider to apply the policy on AWS.
  reason: Pending
  status: STATUS_CONDITION_FALSE
  type: Isolated
desired:
  composite:
    ready: READY_FALSE
    resource:
      status:
        vms: 0
  resources:
    securitygroup-aws:
      ready: READY_FALSE
      resource:
        apiVersion: cloud.selvage.crossplane.io/v1alpha1
        kind: SecurityGroup
        metadata: {}
        spec:
          forProvider:
            ingress:
            - ports:
              - port: 5432
                protocol: TCP
            provider: AWS
            vmSelector:
              matchLabels:
                app: db
    switchportvlan:
      ready: READY_FALSE
      resource:
        apiVersion: fabric.selvage.crossplane.io/v1alpha1
        kind: SwitchPortVLAN
        metadata: {}
        spec:
          forProvider:
            vmSelector:
              matchLabels:
                app: db

# The SecurityGroup has the new port, but its conditions are about the
# generation before.
apiVersion: tenant.selvage.crossplane.io/v1alpha1
kind: TenantNetworkPolicy
metadata: {name: db, namespace: team-a, resourceVersion: "42"}
spec:
  vmSelector: {matchLabels: {app: db}}
  ingress:
  - ports: [{protocol: TCP, port: 5433}]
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
kind: SecurityGroup
metadata:
  generation: 2
  annotations: {crossplane.io/composition-resource-name: securitygroup-aws}
spec:
  forProvider:
    provider: AWS
    vmSelector: {matchLabels: {app: db}}
    ingress:
    - ports: [{protocol: TCP, port: 5433}]
status:
  conditions:
  - {type: Synced, status: "True", reason: ReconcileSuccess, observedGeneration: 1}
  - {type: Ready, status: "True", reason: Enforced, observedGeneration: 1}
  - {type: Isolated, status: "True", reason: Isolated, observedGeneration: 1}
  atProvider:
    vms: 2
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
        vms: 2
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
              - port: 5433
                protocol: TCP
            provider: AWS
            vmSelector:
              matchLabels:
                app: db

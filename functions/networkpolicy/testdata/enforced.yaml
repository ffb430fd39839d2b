# The provider has put this very spec in the cloud, so the policy is Ready.
apiVersion: tenant.selvage.crossplane.io/v1alpha1
kind: TenantNetworkPolicy
metadata: {name: db, namespace: team-a, resourceVersion: "42"}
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
kind: SecurityGroup
metadata:
  generation: 1
  annotations: {crossplane.io/composition-resource-name: securitygroup-aws}
spec:
  forProvider:
    provider: AWS
    vmSelector: {matchLabels: {app: db}}
    ingress:
    - ports: [{protocol: TCP, port: 5432}]
status:
  conditions:
  - {type: Synced, status: "True", reason: ReconcileSuccess, observedGeneration: 1}
  - {type: Ready, status: "True", reason: Enforced, observedGeneration: 1}
  - {type: Isolated, status: "True", reason: Isolated, observedGeneration: 1}
  atProvider:
    vms: 2
--- # The function answers:
conditions:
- reason: Enforced
  status: STATUS_CONDITION_TRUE
  type: Enforced
- reason: Isolated
  status: STATUS_CONDITION_TRUE
  type: Isolated
desired:
  composite:
    ready: READY_TRUE
    resource:
      metadata:
        resourceVersion: "42"
      status:
        vms: 2
  resources:
    securitygroup-aws:
      ready: READY_TRUE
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

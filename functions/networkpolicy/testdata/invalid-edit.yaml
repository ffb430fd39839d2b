# A cluster without the admission policy has let in an exception that lies
# outside its block. The SecurityGroup keeps the spec that it has.
apiVersion: tenant.selvage.crossplane.io/v1alpha1
kind: TenantNetworkPolicy
metadata: {name: db, namespace: team-a}
spec:
  ingress:
  - from: [{ipBlock: {cidr: 10.8.0.0/16, except: [10.9.0.0/24]}}]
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
- message: 'The spec was not applied, and any earlier rules stay in force: ingress[0].from[0].ipBlock.except[0]:
    Invalid value: "10.9.0.0/24": must be a smaller range inside 10.8.0.0/16'
  reason: Invalid
  status: STATUS_CONDITION_FALSE
  type: Enforced
- message: 'The spec was not applied, and any earlier rules stay in force: ingress[0].from[0].ipBlock.except[0]:
    Invalid value: "10.9.0.0/24": must be a smaller range inside 10.8.0.0/16'
  reason: Invalid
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

# A cloud where the policy selects nothing does not count against the other.
apiVersion: tenant.selvage.crossplane.io/v1alpha1
kind: TenantNetworkPolicy
metadata: {name: db, namespace: team-a}
spec:
  vmSelector: {matchLabels: {app: db}}
  ingress:
  - ports: [{protocol: TCP, port: 5432}]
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
  - type: Isolated
    status: "False"
    reason: NoMembers
    message: The policy selects no VM.
    observedGeneration: 1
  atProvider:
    vms: 0
---
apiVersion: cloud.selvage.crossplane.io/v1alpha1
kind: SecurityGroup
metadata:
  generation: 1
  annotations: {crossplane.io/composition-resource-name: securitygroup-gcp}
spec:
  forProvider:
    provider: GCP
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
    securitygroup-gcp:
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
            provider: GCP
            vmSelector:
              matchLabels:
                app: db

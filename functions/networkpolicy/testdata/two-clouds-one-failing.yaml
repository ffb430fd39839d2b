# A failure on one cloud says more than a wait on another. Counts add up, a
# finding is listed once, and a list stops at 20.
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
  generation: 2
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
    findings:
    - {reason: PeerLeftOut, message: web-1 has an address inside this network.}
    plan: [a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12]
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
  - type: Ready
    status: "False"
    reason: QuotaExceeded
    message: db-1 needs more rules than its quota allows.
    observedGeneration: 1
  - type: Isolated
    status: "False"
    reason: QuotaExceeded
    message: db-1 needs more rules than its quota allows.
    observedGeneration: 1
  atProvider:
    vms: 3
    findings:
    - {reason: PeerLeftOut, message: web-1 has an address inside this network.}
    - {reason: QuotaExceeded, message: db-1 needs more rules than its quota allows.}
    plan: [g1, g2, g3, g4, g5, g6, g7, g8, g9, g10, g11, g12]
--- # The function answers:
conditions:
- message: db-1 needs more rules than its quota allows.
  reason: QuotaExceeded
  status: STATUS_CONDITION_FALSE
  type: Enforced
- message: db-1 needs more rules than its quota allows.
  reason: QuotaExceeded
  status: STATUS_CONDITION_FALSE
  type: Isolated
desired:
  composite:
    ready: READY_FALSE
    resource:
      status:
        findings:
        - message: web-1 has an address inside this network.
          reason: PeerLeftOut
        - message: db-1 needs more rules than its quota allows.
          reason: QuotaExceeded
        plan:
        - a1
        - a2
        - a3
        - a4
        - a5
        - a6
        - a7
        - a8
        - a9
        - a10
        - a11
        - a12
        - g1
        - g2
        - g3
        - g4
        - g5
        - g6
        - g7
        - g8
        vms: 5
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
    securitygroup-gcp:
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
            provider: GCP
            vmSelector:
              matchLabels:
                app: db

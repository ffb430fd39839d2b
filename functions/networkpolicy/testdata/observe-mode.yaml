# The SecurityGroup's reasons, findings and plan become the policy's.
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
  - type: Ready
    status: "False"
    reason: ObserveMode
    message: Grant team-a-prod only observes.
    observedGeneration: 1
  - type: Isolated
    status: "False"
    reason: ObserveMode
    message: Grant team-a-prod only observes.
    observedGeneration: 1
  atProvider:
    vms: 2
    findings: [{reason: ObserveMode, message: Grant team-a-prod only observes.}]
    plan: [Create a security group., Attach it to eni-0a1b.]
--- # The function answers:
conditions:
- message: Grant team-a-prod only observes.
  reason: ObserveMode
  status: STATUS_CONDITION_FALSE
  type: Enforced
- message: Grant team-a-prod only observes.
  reason: ObserveMode
  status: STATUS_CONDITION_FALSE
  type: Isolated
desired:
  composite:
    ready: READY_FALSE
    resource:
      status:
        findings:
        - message: Grant team-a-prod only observes.
          reason: ObserveMode
        plan:
        - Create a security group.
        - Attach it to eni-0a1b.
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
              - port: 5432
                protocol: TCP
            provider: AWS
            vmSelector:
              matchLabels:
                app: db

# Only Synced says why the rules are not in the cloud.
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
  - type: Synced
    status: "False"
    reason: ReconcileError
    message: The role may not call ec2:CreateSecurityGroup.
    observedGeneration: 1
  - {type: Ready, status: "False", reason: Creating, observedGeneration: 1}
  atProvider:
    vms: 2
--- # The function answers:
conditions:
- message: The role may not call ec2:CreateSecurityGroup.
  reason: ReconcileError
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
              - port: 5432
                protocol: TCP
            provider: AWS
            vmSelector:
              matchLabels:
                app: db

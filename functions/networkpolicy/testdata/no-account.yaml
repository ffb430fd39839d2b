# The only grant names an account that does not exist, so its cloud is unknown.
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
  labels: {selvage.crossplane.io/namespace: team-a}
spec:
  forProvider: {account: prod, namespace: team-a}
--- # The function answers:
conditions:
- message: Grant "team-a-prod" is waiting for its account. Ask the platform team for
    the CloudProviderAccount "prod".
  reason: NoAccount
  status: STATUS_CONDITION_FALSE
  type: Enforced
- message: Grant "team-a-prod" is waiting for its account. Ask the platform team for
    the CloudProviderAccount "prod".
  reason: NoAccount
  status: STATUS_CONDITION_FALSE
  type: Isolated
desired:
  composite:
    ready: READY_FALSE
    resource:
      status:
        vms: 0

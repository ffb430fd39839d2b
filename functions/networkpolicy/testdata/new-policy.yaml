# A new policy gets one SecurityGroup for its two grants on AWS. The spec is
# copied exactly, empty selectors included; spec.crossplane, labels and
# annotations are not.
apiVersion: tenant.selvage.crossplane.io/v1alpha1
kind: TenantNetworkPolicy
metadata:
  name: db
  namespace: team-a
  labels: {app.kubernetes.io/instance: shop}
  annotations: {argocd.argoproj.io/tracking-id: shop}
spec:
  crossplane:
    compositionRef: {name: tenantnetworkpolicies.tenant.selvage.crossplane.io}
  vmSelector: {matchLabels: {app: db}}
  policyTypes: [Ingress, Egress]
  ingress:
  - from:
    - vmSelector: {}
    - namespaceSelector: {}
    - serviceSelector:
        matchExpressions: [{key: cost center, operator: In, values: [shop]}]
    - ipBlock: {cidr: 10.8.0.0/16, except: [10.8.5.0/24]}
    ports:
    - {protocol: UDP, port: 8000, endPort: 8100}
    - {protocol: ICMP, icmp: {type: 0, code: 0}}
  egress:
  - {}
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
  name: team-a-staging
  labels: {selvage.crossplane.io/namespace: team-a, selvage.crossplane.io/cloud: AWS}
spec:
  forProvider: {account: staging, namespace: team-a}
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
            egress:
            - {}
            ingress:
            - from:
              - vmSelector: {}
              - namespaceSelector: {}
              - serviceSelector:
                  matchExpressions:
                  - key: cost center
                    operator: In
                    values:
                    - shop
              - ipBlock:
                  cidr: 10.8.0.0/16
                  except:
                  - 10.8.5.0/24
              ports:
              - endPort: 8100
                port: 8000
                protocol: UDP
              - icmp:
                  code: 0
                  type: 0
                protocol: ICMP
            policyTypes:
            - Ingress
            - Egress
            provider: AWS
            vmSelector:
              matchLabels:
                app: db

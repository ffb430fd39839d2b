# Refuses an ipBlock exception that is not a smaller range inside its block. The
# CRDs check everything else, but their static cost budget has no room for a
# rule on each of 256 x 256 x 64 exceptions. Needs Kubernetes 1.33 or later.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: ipblock-exceptions.selvage.crossplane.io
spec:
  # A valid policy can hold more exceptions than the API server will evaluate.
  # Let it in: the function and the provider repeat this check before they act.
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
    - apiGroups: [tenant.selvage.crossplane.io]
      apiVersions: [v1alpha1]
      resources: [tenantnetworkpolicies]
      operations: [CREATE, UPDATE]
    - apiGroups: [cloud.selvage.crossplane.io]
      apiVersions: [v1alpha1]
      resources: [securitygroups, cloudentityselectors]
      operations: [CREATE, UPDATE]
  variables:
  - name: path
    expression: >-
      {
        'TenantNetworkPolicy': 'spec',
        'SecurityGroup': 'spec.forProvider',
        'CloudEntitySelector': 'spec.forProvider.baseline'
      }[object.kind]
  - name: rules
    expression: >-
      object.spec.?forProvider.?baseline.or(object.spec.?forProvider).orValue(object.spec)
  - name: oldRules
    expression: >-
      oldObject.spec.?forProvider.?baseline.or(oldObject.spec.?forProvider).orValue(oldObject.spec)
  # An object from before this policy can still be reconciled and deleted.
  - name: unchanged
    expression: >-
      oldObject != null &&
      variables.rules.?ingress == variables.oldRules.?ingress &&
      variables.rules.?egress == variables.oldRules.?egress
  # One line for each bad exception.
  - name: mistakes
    expression: |-
      variables.unchanged ? '' :
      {'ingress': 'from', 'egress': 'to'}.transformList(direction, peers,
        variables.rules[?direction].orValue([]).transformList(i, rule,
          rule[?peers].orValue([]).transformList(j, peer, has(peer.ipBlock) && has(peer.ipBlock.except),
            peer.ipBlock.except.transformList(k, except,
              !isCIDR(except) ||
              !cidr(peer.ipBlock.cidr).containsCIDR(except) ||
              cidr(peer.ipBlock.cidr).prefixLength() == cidr(except).prefixLength(),
              '%s.%s[%d].%s[%d].ipBlock.except[%d]: Invalid value: "%s": %s\n'.format([
                variables.path, direction, i, peers, j, k, except,
                isCIDR(except)
                  ? 'must be a smaller range inside ' + peer.ipBlock.cidr
                  : 'must be a CIDR with no leading zeros and no IPv4 inside IPv6'
              ])
            ).join()
          ).join()
        ).join()
      ).join()
  validations:
  - expression: variables.mistakes == ''
    messageExpression: variables.mistakes.split('\n', 2)[0]
    message: every entry of ipBlock.except must be a smaller range inside ipBlock.cidr
    reason: Invalid
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: ipblock-exceptions.selvage.crossplane.io
spec:
  policyName: ipblock-exceptions.selvage.crossplane.io
  validationActions: [Deny]

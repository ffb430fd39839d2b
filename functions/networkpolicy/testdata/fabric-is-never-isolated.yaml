# The VLANs are in place, so the policy is Ready. They filter nothing, so it is
# not Isolated. The SwitchPortVLAN stays although its grant cannot be found.
apiVersion: tenant.selvage.crossplane.io/v1alpha1
kind: TenantNetworkPolicy
metadata: {name: db, namespace: team-a}
spec:
  vmSelector: {matchLabels: {app: db}}
  ingress:
  - ports: [{protocol: TCP, port: 5432}]
---
apiVersion: fabric.selvage.crossplane.io/v1alpha1
kind: SwitchPortVLAN
metadata:
  generation: 1
  annotations: {crossplane.io/composition-resource-name: switchportvlan}
spec:
  forProvider:
    vmSelector: {matchLabels: {app: db}}
status:
  conditions:
  - {type: Synced, status: "True", reason: ReconcileSuccess, observedGeneration: 1}
  - {type: Ready, status: "True", reason: Available, observedGeneration: 1}
  - {type: Isolated, status: "False", reason: NoFirewall, message: A VLAN filters no traffic., observedGeneration: 1}
  atProvider: {vms: 1, vlans: "110"}
--- # The function answers:
conditions:
- reason: Enforced
  status: STATUS_CONDITION_TRUE
  type: Enforced
- message: A VLAN filters no traffic.
  reason: NoFirewall
  status: STATUS_CONDITION_FALSE
  type: Isolated
desired:
  composite:
    ready: READY_TRUE
    resource:
      status:
        vms: 1
  resources:
    switchportvlan:
      ready: READY_TRUE
      resource:
        apiVersion: fabric.selvage.crossplane.io/v1alpha1
        kind: SwitchPortVLAN
        metadata: {}
        spec:
          forProvider:
            vmSelector:
              matchLabels:
                app: db

# What the provider needs beyond what Crossplane grants to every provider. A
# package cannot ask for permissions, so an administrator grants these.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: selvage:provider
rules:
# A policy's namespaceSelector matches the labels of namespaces.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get, list, watch]
# An inventory object goes when its machine leaves the cloud or the grant.
- apiGroups: [cloud.selvage.crossplane.io]
  resources: [virtualmachines, networkinterfaces, nativeservices]
  verbs: [delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: selvage:provider
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: selvage:provider
subjects:
- kind: ServiceAccount
  namespace: crossplane-system
  name: provider-selvage

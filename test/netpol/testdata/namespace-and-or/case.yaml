# Two selectors in one peer must both match; in two peers, either may.
---
apiVersion: v1
kind: Namespace
metadata: {name: data, labels: {team: data}}
---
apiVersion: v1
kind: Pod
metadata: {name: db, namespace: shop, labels: {app: db}}
---
apiVersion: v1
kind: Pod
metadata: {name: etl, namespace: shop, labels: {app: etl}}
---
apiVersion: v1
kind: Pod
metadata: {name: etl, namespace: data, labels: {app: etl}}
---
apiVersion: v1
kind: Pod
metadata: {name: notebook, namespace: data, labels: {app: notebook}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: db, namespace: shop}
spec:
  podSelector: {matchLabels: {app: db}}
  ingress:
  - from:
    - namespaceSelector: {matchLabels: {team: data}}
      podSelector: {matchLabels: {app: etl}}
    ports: [{port: 1000}]
  - from:
    - namespaceSelector: {matchLabels: {team: data}}
    - podSelector: {matchLabels: {app: etl}}
    ports: [{port: 2000}]
  - from:
    - namespaceSelector:
        matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [data]}]
    ports: [{port: 3000}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: etl, namespace: shop}
spec:
  podSelector: {matchLabels: {app: etl}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: all, namespace: data}
spec:
  podSelector: {}

# An egress ipBlock with exceptions at both of its edges and in its middle.
---
apiVersion: v1
kind: Pod
metadata: {name: app, namespace: shop, labels: {app: app}}
---
apiVersion: v1
kind: Pod
metadata: {name: cache, namespace: shop, labels: {app: cache}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: app, namespace: shop}
spec:
  podSelector: {matchLabels: {app: app}}
  policyTypes: [Egress]
  egress:
  - to:
    - ipBlock: {cidr: 198.18.0.0/16, except: [198.18.0.0/24, 198.18.77.7/32, 198.18.128.0/17]}
    ports: [{port: 443}]
  - to:
    - ipBlock: {cidr: 192.0.2.53/32}
    ports: [{protocol: UDP, port: 53}]

# Some clouds can allow all of SCTP, but not one port of it.
---
apiVersion: v1
kind: Pod
metadata: {name: core, namespace: telco, labels: {app: core}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: core, namespace: telco}
spec:
  podSelector: {}
  ingress:
  - from: [{ipBlock: {cidr: 10.1.0.0/16}}]
    ports: [{protocol: SCTP, port: 3868}, {port: 3868}]
  - from: [{ipBlock: {cidr: 10.2.0.0/16}}]
    ports: [{protocol: SCTP}]

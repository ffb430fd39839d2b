# The API takes calls from the web tier, and calls only the database.
apiVersion: tenant.selvage.crossplane.io/v1alpha1
kind: TenantNetworkPolicy
metadata:
  name: api
  namespace: shop
spec:
  vmSelector:
    matchLabels: {tier: api}
  policyTypes: [Ingress, Egress]
  ingress:
  - from:
    # Peers follow the cloud: a new web VM is admitted at the next poll.
    - vmSelector:
        matchLabels: {tier: web}
    ports:
    - port: 8080
  egress:
  - to:
    - vmSelector:
        matchLabels: {tier: db}
    ports:
    - port: 5432

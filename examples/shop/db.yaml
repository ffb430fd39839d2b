# The database takes PostgreSQL from the API, and starts no connection itself.
apiVersion: tenant.selvage.crossplane.io/v1alpha1
kind: TenantNetworkPolicy
metadata:
  name: db
  namespace: shop
spec:
  vmSelector:
    matchLabels: {tier: db}
  # Egress is listed and has no rules, so none is allowed. Replies always pass.
  policyTypes: [Ingress, Egress]
  ingress:
  - from:
    - vmSelector:
        matchLabels: {tier: api}
    ports:
    - protocol: TCP
      port: 5432

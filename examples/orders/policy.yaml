# One policy for a service whose VMs are on AWS, Azure, Google Cloud and vSphere.
# It names no cloud: it selects among all that the namespace has been granted.
apiVersion: tenant.selvage.crossplane.io/v1alpha1
kind: TenantNetworkPolicy
metadata:
  name: orders
  namespace: shop
spec:
  vmSelector:
    matchLabels: {app: orders}
  ingress:
  # A peer in another cloud is admitted by its private address. Routing between
  # the clouds is yours to provide.
  - from:
    - vmSelector:
        matchLabels: {tier: web}
    ports:
    - port: 5432
    - port: 8080
  - from:
    - vmSelector:
        matchLabels: {app: orders}
    ports:
    - port: 5672

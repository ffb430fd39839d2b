# Who Selvage signs in to AWS as. The platform team owns this folder.
apiVersion: v1
kind: Secret
metadata:
  name: aws-credentials
  namespace: crossplane-system
stringData:
  # An ordinary AWS credentials file. Selvage reads it at every poll, so a new
  # key needs no restart. These placeholders work on a local AWS.
  credentials: |
    [default]
    aws_access_key_id = example
    aws_secret_access_key = example
---
apiVersion: selvage.crossplane.io/v1alpha1
kind: ClusterProviderConfig
metadata:
  name: aws
spec:
  credentials:
    # To use the provider pod's own role, set InjectedIdentity and drop secretRef.
    source: Secret
    secretRef:
      namespace: crossplane-system
      name: aws-credentials
      key: credentials

  # A local AWS. In the sandbox, use $AWS_ENDPOINT_URL. For the real one, delete this line.
  endpoint: http://127.0.0.1:4566

  # To reach another account with the same credentials:
  # aws:
  #   assumeRole:
  #     roleARN: arn:aws:iam::111122223333:role/selvage
  #     externalID: what-the-trust-policy-asks-for

---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: cloudprovideraccounts.cloud.selvage.crossplane.io
spec:
  group: cloud.selvage.crossplane.io
  names:
    categories:
    - crossplane
    - managed
    - selvage
    kind: CloudProviderAccount
    listKind: CloudProviderAccountList
    plural: cloudprovideraccounts
    shortNames:
    - cpa
    singular: cloudprovideraccount
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Synced')].status
      name: SYNCED
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: READY
      type: string
    - jsonPath: .spec.forProvider.provider
      name: CLOUD
      type: string
    - jsonPath: .status.atProvider.accountID
      name: ID
      type: string
    - jsonPath: .status.atProvider.vms
      name: VMS
      type: integer
    - jsonPath: .status.conditions[?(@.type=='InventoryCurrent')].reason
      name: INVENTORY
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          A CloudProviderAccount is an account that Selvage reads once per poll and
          enforces policies in. Its deletion waits for its grants and VLANSyncs.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: CloudProviderAccountSpec is the desired state of an account.
            properties:
              forProvider:
                description: ForProvider describes the account.
                properties:
                  aws:
                    description: AWS holds the account's quotas, where they differ
                      from AWS's defaults.
                    properties:
                      groupsPerInterface:
                        description: |-
                          GroupsPerInterface is the quota of security groups on a network
                          interface. The default is 5.
                        format: int32
                        maximum: 16
                        minimum: 1
                        type: integer
                      groupsPerRegion:
                        description: |-
                          GroupsPerRegion is the quota of security groups in a region. The default
                          is 2500.
                        format: int32
                        minimum: 1
                        type: integer
                      rulesPerGroup:
                        description: |-
                          RulesPerGroup is the quota of rules in a security group, for each
                          direction and address family. The default is 60.
                        format: int32
                        maximum: 1000
                        minimum: 1
                        type: integer
                    type: object
                  pollInterval:
                    default: 60s
                    description: PollInterval is the time between reads of the account,
                      5s at least.
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration of at least 5s
                      rule: duration(self) >= duration('5s')
                  provider:
                    description: Provider is the cloud.
                    enum:
                    - AWS
                    - vSphere
                    type: string
                    x-kubernetes-validations:
                    - message: is immutable
                      rule: self == oldSelf
                  regions:
                    description: |-
                      Regions lists the regions to read and enforce in. Taking one off the
                      list leaves its firewalls as they are.
                    items:
                      maxLength: 63
                      pattern: ^[a-z][a-z0-9-]*[a-z0-9]$
                      type: string
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: set
                required:
                - provider
                type: object
                x-kubernetes-validations:
                - fieldPath: .regions
                  message: an AWS account needs at least one region
                  rule: self.provider != 'AWS' || (has(self.regions) && size(self.regions)
                    > 0)
                - fieldPath: .regions
                  message: a vSphere account is a whole vCenter, and has no regions
                  rule: self.provider != 'vSphere' || !has(self.regions)
              providerConfigRef:
                default:
                  kind: ClusterProviderConfig
                  name: default
                description: ProviderConfigReference names the credentials to use.
                properties:
                  kind:
                    description: Kind of the referenced object.
                    type: string
                  name:
                    description: Name of the referenced object.
                    type: string
                required:
                - kind
                - name
                type: object
                x-kubernetes-validations:
                - fieldPath: .kind
                  message: must be ClusterProviderConfig
                  rule: self.kind == 'ClusterProviderConfig'
            required:
            - forProvider
            type: object
          status:
            description: CloudProviderAccountStatus is the observed state of an account.
            properties:
              atProvider:
                description: AtProvider is what Selvage found in the cloud.
                properties:
                  accountID:
                    description: |-
                      AccountID is the cloud's ID for the account. Once it is set, credentials
                      for any other account are refused.
                    type: string
                  endpoint:
                    description: Endpoint is where the account was found, if not at
                      the cloud's public one.
                    type: string
                  findings:
                    description: Findings lists the first 20 things that need attention.
                    items:
                      description: A Finding is something that a person should know,
                        and how to deal with it.
                      properties:
                        message:
                          description: Message names the object, the cause and the
                            way out.
                          type: string
                        reason:
                          description: Reason is one of the reasons that conditions
                            use.
                          type: string
                      required:
                      - message
                      - reason
                      type: object
                    maxItems: 20
                    type: array
                    x-kubernetes-list-type: atomic
                  regions:
                    description: |-
                      Regions lists the regions that the account holds. No other account with
                      the same ID and endpoint may name one of them.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  services:
                    description: |-
                      Services lists the services that have ever been read. One that has not, and
                      that the credentials may not read, counts as empty.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  vms:
                    description: VMs counts the account's VMs, whether or not a grant
                      covers them.
                    format: int32
                    type: integer
                type: object
              conditions:
                description: Conditions of the resource.
                items:
                  description: A Condition that may apply to a resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        LastTransitionTime is the last time this condition transitioned from one
                        status to another.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        A Message containing details about this condition's last transition from
                        one status to another, if any.
                      type: string
                    observedGeneration:
                      description: |-
                        ObservedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: A Reason for this condition's last transition from
                        one status to another.
                      type: string
                    status:
                      description: Status of this condition; is it currently True,
                        False, or Unknown?
                      type: string
                    type:
                      description: |-
                        Type of this condition. At most one of each condition type may apply to
                        a resource at any point in time.
                      type: string
                  required:
                  - lastTransitionTime
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: metadata.name must be at most 63 characters, because it becomes
            a label
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}

---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: virtualmachines.cloud.selvage.crossplane.io
spec:
  group: cloud.selvage.crossplane.io
  names:
    categories:
    - selvage
    - inventory
    kind: VirtualMachine
    listKind: VirtualMachineList
    plural: virtualmachines
    shortNames:
    - vm
    singular: virtualmachine
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.name
      name: VM
      type: string
    - jsonPath: .status.cloud
      name: CLOUD
      type: string
    - jsonPath: .status.state
      name: STATE
      type: string
    - jsonPath: .status.addresses[0]
      name: ADDRESS
      type: string
    - jsonPath: .status.enforced
      name: ENFORCED
      type: boolean
    - jsonPath: .status.isolated
      name: ISOLATED
      type: boolean
    - jsonPath: .status.policies
      name: POLICIES
      type: string
    - jsonPath: .status.account
      name: ACCOUNT
      priority: 1
      type: string
    - jsonPath: .status.region
      name: REGION
      priority: 1
      type: string
    - jsonPath: .status.network
      name: NETWORK
      priority: 1
      type: string
    - jsonPath: .status.findings[0].reason
      name: REASON
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          A VirtualMachine shows a tenant one of its VMs. Selvage writes it and never
          acts on it.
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
          status:
            description: VirtualMachineStatus describes a VM.
            properties:
              account:
                description: Account names the CloudProviderAccount.
                type: string
              addresses:
                description: Addresses are its private addresses, by which it is admitted
                  as a peer.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              cloud:
                description: Cloud is the cloud that it runs in.
                enum:
                - AWS
                - vSphere
                type: string
              enforced:
                description: |-
                  Enforced is true if the VM has a policy or a default deny, and every one
                  of its NICs has those rules.
                type: boolean
              findings:
                description: Findings says why the VM is not enforced or not isolated.
                items:
                  description: A Finding is something that a person should know, and
                    how to deal with it.
                  properties:
                    message:
                      description: Message names the object, the cause and the way
                        out.
                      type: string
                    reason:
                      description: Reason is one of the reasons that conditions use.
                      type: string
                  required:
                  - message
                  - reason
                  type: object
                maxItems: 20
                type: array
                x-kubernetes-list-type: atomic
              id:
                description: ID is the cloud's ID.
                type: string
              isolated:
                description: |-
                  Isolated is true if those rules are all that the VM admits, in the
                  directions that they cover.
                type: boolean
              name:
                description: Name is the name in the cloud.
                type: string
              network:
                description: Network is the ID of its network.
                type: string
              policies:
                description: Policies names the first 100 policies that select the
                  VM.
                items:
                  type: string
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              region:
                description: Region is the cloud's region.
                type: string
              state:
                description: State is the cloud's own word for it, such as running.
                type: string
              tags:
                additionalProperties:
                  type: string
                description: Tags are the cloud's tags, as selectors read them.
                type: object
            required:
            - account
            - cloud
            - enforced
            - id
            - isolated
            type: object
        required:
        - status
        type: object
    served: true
    storage: true
    subresources: {}

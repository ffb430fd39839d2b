---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: networkinterfaces.cloud.selvage.crossplane.io
spec:
  group: cloud.selvage.crossplane.io
  names:
    categories:
    - selvage
    - inventory
    kind: NetworkInterface
    listKind: NetworkInterfaceList
    plural: networkinterfaces
    shortNames:
    - nic
    singular: networkinterface
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.cloud
      name: CLOUD
      type: string
    - jsonPath: .status.addresses[0]
      name: ADDRESS
      type: string
    - jsonPath: .status.network
      name: NETWORK
      type: string
    - jsonPath: .status.attachedTo.name
      name: ATTACHED-TO
      type: string
    - jsonPath: .status.account
      name: ACCOUNT
      priority: 1
      type: string
    - jsonPath: .status.region
      name: REGION
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A NetworkInterface shows a tenant one NIC of a VM or a service.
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
            description: NetworkInterfaceStatus describes a NIC.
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
              attachedTo:
                description: AttachedTo is the inventory object that the NIC belongs
                  to.
                properties:
                  kind:
                    description: Kind is VirtualMachine or NativeService.
                    type: string
                  name:
                    description: Name is the object's name.
                    type: string
                required:
                - kind
                - name
                type: object
              cloud:
                description: Cloud is the cloud that it runs in.
                enum:
                - AWS
                - vSphere
                type: string
              id:
                description: ID is the cloud's ID.
                type: string
              name:
                description: Name is the name in the cloud.
                type: string
              network:
                description: Network is the ID of its network.
                type: string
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
            - attachedTo
            - cloud
            - id
            type: object
        required:
        - status
        type: object
    served: true
    storage: true
    subresources: {}

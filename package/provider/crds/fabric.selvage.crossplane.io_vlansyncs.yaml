---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: vlansyncs.fabric.selvage.crossplane.io
spec:
  group: fabric.selvage.crossplane.io
  names:
    categories:
    - crossplane
    - managed
    - selvage
    kind: VLANSync
    listKind: VLANSyncList
    plural: vlansyncs
    singular: vlansync
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Synced')].status
      name: SYNCED
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: READY
      type: string
    - jsonPath: .spec.forProvider.fabric
      name: FABRIC
      type: string
    - jsonPath: .spec.forProvider.enforcement
      name: ENFORCEMENT
      type: string
    - jsonPath: .status.atProvider.vlans
      name: VLANS
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].reason
      name: REASON
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          A VLANSync keeps the VLANs of a vSphere account's VMs on the switch ports that
          their hosts are cabled to. A deleted one goes on working while claims need it
          or, with source AllPortGroups, until its account is deleted too.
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
            description: VLANSyncSpec is the desired state of a VLANSync.
            properties:
              forProvider:
                description: ForProvider says which VLANs go where.
                properties:
                  account:
                    description: Account names a vSphere CloudProviderAccount.
                    maxLength: 63
                    minLength: 1
                    type: string
                    x-kubernetes-validations:
                    - message: is immutable
                      rule: self == oldSelf
                  adopt:
                    description: |-
                      Adopt lists programs whose objects on this account's hosts are taken
                      over in place. Stop them first.
                    items:
                      description: A Predecessor is a program that did Selvage's job
                        before it.
                      enum:
                      - CVFM
                      type: string
                    maxItems: 1
                    type: array
                    x-kubernetes-list-type: set
                  enforcement:
                    description: Enforcement is Enforce, or Observe to write nothing
                      and show the plan.
                    enum:
                    - Observe
                    - Enforce
                    type: string
                  fabric:
                    description: Fabric is the fabric's name in Contrail.
                    maxLength: 256
                    minLength: 1
                    type: string
                    x-kubernetes-validations:
                    - message: is immutable
                      rule: self == oldSelf
                  includePoweredOff:
                    description: IncludePoweredOff also counts suspended and powered-off
                      VMs, and templates.
                    type: boolean
                  placement:
                    default: Host
                    description: |-
                      Placement is Host to put a VLAN where its VMs are, or Cluster to put it
                      on every host of their cluster that has the distributed switch.
                    enum:
                    - Host
                    - Cluster
                    type: string
                  pollInterval:
                    default: 60s
                    description: |-
                      PollInterval is the time between reads of the fabric, which find changed
                      cables and drift, 5s at least. Changes in vSphere do not wait for it.
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration of at least 5s
                      rule: duration(self) >= duration('5s')
                  removalDelay:
                    default: 2m
                    description: RemovalDelay is how long a VLAN stays on a port after
                      nothing needs it.
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration that is not negative
                      rule: duration(self) >= duration('0s')
                  source:
                    description: |-
                      Source says whose VLANs count. Claims counts the VMs that a SwitchPortVLAN
                      selects, within their grant's vlans. AllPortGroups counts every VM.
                    enum:
                    - Claims
                    - AllPortGroups
                    type: string
                  uplinks:
                    default: Bundled
                    description: |-
                      Uplinks is Bundled if a host's uplinks on one distributed switch form an
                      LACP bundle, and otherwise Independent. Ports that already carry VLANs
                      are not regrouped.
                    enum:
                    - Bundled
                    - Independent
                    type: string
                required:
                - account
                - enforcement
                - fabric
                - source
                type: object
              providerConfigRef:
                description: ProviderConfigReference names Contrail's endpoint and
                  credentials.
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
            - providerConfigRef
            type: object
          status:
            description: Status is the observed state of a VLANSync or a SwitchPortVLAN.
            properties:
              atProvider:
                description: AtProvider is what became of it in the fabric.
                properties:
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
                  plan:
                    description: |-
                      Plan lists the first 20 writes that Selvage would make but may not: the
                      grant or VLANSync only observes, or there is another owner.
                    items:
                      type: string
                    maxItems: 20
                    type: array
                    x-kubernetes-list-type: atomic
                  switchPorts:
                    description: SwitchPorts lists the first 256 ports that carry
                      them.
                    items:
                      description: A SwitchPort is a port of a switch, and the needed
                        VLANs that it carries.
                      properties:
                        host:
                          description: Host is the ESXi host that is cabled to the
                            port.
                          type: string
                        port:
                          description: Port is the port's name in Contrail.
                          type: string
                        switch:
                          description: Switch is the switch's name in Contrail.
                          type: string
                        vlans:
                          description: VLANs lists the VLANs, such as "10,20-22".
                          type: string
                      required:
                      - host
                      - port
                      - switch
                      - vlans
                      type: object
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: atomic
                  vlans:
                    description: VLANs lists the VLANs that are needed and in place,
                      such as "10,20-22".
                    type: string
                  vms:
                    description: VMs counts the VMs that are selected.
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
    served: true
    storage: true
    subresources:
      status: {}

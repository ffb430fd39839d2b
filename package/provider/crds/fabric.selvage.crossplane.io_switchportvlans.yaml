---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: switchportvlans.fabric.selvage.crossplane.io
spec:
  group: fabric.selvage.crossplane.io
  names:
    categories:
    - crossplane
    - managed
    - selvage
    kind: SwitchPortVLAN
    listKind: SwitchPortVLANList
    plural: switchportvlans
    shortNames:
    - spv
    singular: switchportvlan
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Synced')].status
      name: SYNCED
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: READY
      type: string
    - jsonPath: .status.atProvider.vms
      name: VMS
      type: integer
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
          A SwitchPortVLAN claims the VLANs of some of a namespace's vSphere VMs, so that
          they are on the switch ports of the VMs' hosts. A TenantNetworkPolicy composes
          one if its namespace has a vSphere grant. A VLAN filters no traffic.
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
            description: SwitchPortVLANSpec is the desired state of a claim.
            properties:
              forProvider:
                description: ForProvider is the claim.
                properties:
                  vmSelector:
                    description: |-
                      VMSelector picks the namespace's vSphere VMs. An empty selector picks
                      them all.
                    properties:
                      matchExpressions:
                        description: MatchExpressions lists further requirements.
                        items:
                          description: |
                            A Requirement tests one tag.
                          properties:
                            key:
                              description: Key is the tag's key.
                              maxLength: 512
                              minLength: 1
                              type: string
                            operator:
                              description: Operator is In, NotIn, Exists or DoesNotExist.
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              type: string
                            values:
                              description: Values is required for In and NotIn, and
                                forbidden otherwise.
                              items:
                                type: string
                              maxItems: 256
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - key
                          - operator
                          type: object
                          x-kubernetes-validations:
                          - fieldPath: .values
                            message: In and NotIn need at least one value; Exists
                              and DoesNotExist take none
                            rule: self.operator.endsWith('In') == (has(self.values)
                              && size(self.values) > 0)
                        maxItems: 16
                        type: array
                        x-kubernetes-list-type: atomic
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: MatchLabels lists tags that must have exactly
                          these values.
                        maxProperties: 64
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                type: object
            required:
            - forProvider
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

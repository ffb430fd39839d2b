---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: securitygroups.cloud.selvage.crossplane.io
spec:
  group: cloud.selvage.crossplane.io
  names:
    categories:
    - crossplane
    - managed
    - selvage
    kind: SecurityGroup
    listKind: SecurityGroupList
    plural: securitygroups
    shortNames:
    - sg
    singular: securitygroup
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Synced')].status
      name: SYNCED
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: READY
      type: string
    - jsonPath: .status.conditions[?(@.type=='Isolated')].status
      name: ISOLATED
      type: string
    - jsonPath: .spec.forProvider.provider
      name: CLOUD
      type: string
    - jsonPath: .status.atProvider.vms
      name: VMS
      type: integer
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
          A SecurityGroup is one policy on one cloud. A TenantNetworkPolicy composes
          one for each cloud that its namespace has grants in. Its rules are merged
          with other policies', so it has no native object of its own.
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
            description: SecurityGroupSpec is the desired state of a security group.
            properties:
              forProvider:
                description: ForProvider is the policy.
                properties:
                  egress:
                    description: Egress lists the outbound connections to allow.
                    items:
                      description: An EgressRule allows connections to any of its
                        peers on any of its ports.
                      properties:
                        ports:
                          description: Ports lists the destination ports. Empty means
                            every protocol and port.
                          items:
                            description: A Port is a protocol and, optionally, a part
                              of it.
                            properties:
                              endPort:
                                description: EndPort makes the entry a range from
                                  port to endPort, inclusive.
                                format: int32
                                maximum: 65535
                                minimum: 1
                                type: integer
                              icmp:
                                description: ICMP narrows ICMP or ICMPv6 to one type
                                  of message.
                                properties:
                                  code:
                                    description: Code is the message code. The default
                                      is every code.
                                    format: int32
                                    maximum: 255
                                    minimum: 0
                                    type: integer
                                  type:
                                    description: Type is the message type, such as
                                      8 for an IPv4 echo request.
                                    format: int32
                                    maximum: 255
                                    minimum: 0
                                    type: integer
                                required:
                                - type
                                type: object
                              port:
                                description: Port is a port number; VMs have no named
                                  ports. The default is every port.
                                format: int32
                                maximum: 65535
                                minimum: 1
                                type: integer
                              protocol:
                                default: TCP
                                description: |-
                                  Protocol is TCP unless set. ICMP with no type covers IPv4 and IPv6. The
                                  families number their types differently, so with a type ICMP covers
                                  IPv4 and ICMPv6 covers IPv6.
                                enum:
                                - TCP
                                - UDP
                                - SCTP
                                - ICMP
                                - ICMPv6
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - fieldPath: .endPort
                              message: needs port, and must not be below it
                              rule: '!has(self.endPort) || (has(self.port) && self.endPort
                                >= self.port)'
                            - fieldPath: .port
                              message: ICMP has no ports; use icmp.type
                              rule: '!has(self.port) || !self.protocol.startsWith(''ICMP'')'
                            - fieldPath: .icmp
                              message: needs protocol ICMP or ICMPv6
                              rule: '!has(self.icmp) || self.protocol.startsWith(''ICMP'')'
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: atomic
                        to:
                          description: To lists the destinations. Empty means every
                            address.
                          items:
                            description: 'A Peer is the other end of a connection:
                              VMs, services or an address block.'
                            properties:
                              ipBlock:
                                description: IPBlock picks addresses, whether or not
                                  VMs hold them.
                                properties:
                                  cidr:
                                    description: CIDR is an IPv4 or IPv6 range. Host
                                      bits are cleared.
                                    format: cidr
                                    maxLength: 43
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a CIDR with no leading zeros
                                        and no IPv4 inside IPv6
                                      rule: isCIDR(self)
                                  except:
                                    description: Except lists smaller ranges inside
                                      the block to leave out.
                                    items:
                                      description: A CIDR is an address range, such
                                        as 10.0.0.0/16 or 2001:db8::/64.
                                      format: cidr
                                      maxLength: 43
                                      type: string
                                    maxItems: 64
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - cidr
                                type: object
                              namespaceSelector:
                                description: |-
                                  NamespaceSelector picks, by their labels, the namespaces to look in. The
                                  default is the policy's own. On its own it picks all of their VMs.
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
                                          description: Operator is In, NotIn, Exists
                                            or DoesNotExist.
                                          enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                          type: string
                                        values:
                                          description: Values is required for In and
                                            NotIn, and forbidden otherwise.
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
                                        message: In and NotIn need at least one value;
                                          Exists and DoesNotExist take none
                                        rule: self.operator.endsWith('In') == (has(self.values)
                                          && size(self.values) > 0)
                                    maxItems: 16
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  matchLabels:
                                    additionalProperties:
                                      type: string
                                    description: MatchLabels lists tags that must
                                      have exactly these values.
                                    maxProperties: 64
                                    type: object
                                type: object
                                x-kubernetes-map-type: atomic
                              serviceSelector:
                                description: ServiceSelector picks load balancers
                                  and databases by their tags.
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
                                          description: Operator is In, NotIn, Exists
                                            or DoesNotExist.
                                          enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                          type: string
                                        values:
                                          description: Values is required for In and
                                            NotIn, and forbidden otherwise.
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
                                        message: In and NotIn need at least one value;
                                          Exists and DoesNotExist take none
                                        rule: self.operator.endsWith('In') == (has(self.values)
                                          && size(self.values) > 0)
                                    maxItems: 16
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  matchLabels:
                                    additionalProperties:
                                      type: string
                                    description: MatchLabels lists tags that must
                                      have exactly these values.
                                    maxProperties: 64
                                    type: object
                                type: object
                                x-kubernetes-map-type: atomic
                              vmSelector:
                                description: VMSelector picks VMs by their tags.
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
                                          description: Operator is In, NotIn, Exists
                                            or DoesNotExist.
                                          enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                          type: string
                                        values:
                                          description: Values is required for In and
                                            NotIn, and forbidden otherwise.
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
                                        message: In and NotIn need at least one value;
                                          Exists and DoesNotExist take none
                                        rule: self.operator.endsWith('In') == (has(self.values)
                                          && size(self.values) > 0)
                                    maxItems: 16
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  matchLabels:
                                    additionalProperties:
                                      type: string
                                    description: MatchLabels lists tags that must
                                      have exactly these values.
                                    maxProperties: 64
                                    type: object
                                type: object
                                x-kubernetes-map-type: atomic
                            type: object
                            x-kubernetes-validations:
                            - message: set either ipBlock or selectors (vmSelector,
                                serviceSelector, namespaceSelector)
                              rule: has(self.ipBlock) != (has(self.vmSelector) ||
                                has(self.serviceSelector) || has(self.namespaceSelector))
                            - fieldPath: .serviceSelector
                              message: cannot share a peer with vmSelector; list two
                                peers
                              rule: '!(has(self.vmSelector) && has(self.serviceSelector))'
                          maxItems: 256
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: atomic
                  ingress:
                    description: Ingress lists the inbound connections to allow.
                    items:
                      description: An IngressRule allows connections from any of its
                        peers to any of its ports.
                      properties:
                        from:
                          description: From lists the sources. Empty means every address.
                          items:
                            description: 'A Peer is the other end of a connection:
                              VMs, services or an address block.'
                            properties:
                              ipBlock:
                                description: IPBlock picks addresses, whether or not
                                  VMs hold them.
                                properties:
                                  cidr:
                                    description: CIDR is an IPv4 or IPv6 range. Host
                                      bits are cleared.
                                    format: cidr
                                    maxLength: 43
                                    type: string
                                    x-kubernetes-validations:
                                    - message: must be a CIDR with no leading zeros
                                        and no IPv4 inside IPv6
                                      rule: isCIDR(self)
                                  except:
                                    description: Except lists smaller ranges inside
                                      the block to leave out.
                                    items:
                                      description: A CIDR is an address range, such
                                        as 10.0.0.0/16 or 2001:db8::/64.
                                      format: cidr
                                      maxLength: 43
                                      type: string
                                    maxItems: 64
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - cidr
                                type: object
                              namespaceSelector:
                                description: |-
                                  NamespaceSelector picks, by their labels, the namespaces to look in. The
                                  default is the policy's own. On its own it picks all of their VMs.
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
                                          description: Operator is In, NotIn, Exists
                                            or DoesNotExist.
                                          enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                          type: string
                                        values:
                                          description: Values is required for In and
                                            NotIn, and forbidden otherwise.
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
                                        message: In and NotIn need at least one value;
                                          Exists and DoesNotExist take none
                                        rule: self.operator.endsWith('In') == (has(self.values)
                                          && size(self.values) > 0)
                                    maxItems: 16
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  matchLabels:
                                    additionalProperties:
                                      type: string
                                    description: MatchLabels lists tags that must
                                      have exactly these values.
                                    maxProperties: 64
                                    type: object
                                type: object
                                x-kubernetes-map-type: atomic
                              serviceSelector:
                                description: ServiceSelector picks load balancers
                                  and databases by their tags.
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
                                          description: Operator is In, NotIn, Exists
                                            or DoesNotExist.
                                          enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                          type: string
                                        values:
                                          description: Values is required for In and
                                            NotIn, and forbidden otherwise.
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
                                        message: In and NotIn need at least one value;
                                          Exists and DoesNotExist take none
                                        rule: self.operator.endsWith('In') == (has(self.values)
                                          && size(self.values) > 0)
                                    maxItems: 16
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  matchLabels:
                                    additionalProperties:
                                      type: string
                                    description: MatchLabels lists tags that must
                                      have exactly these values.
                                    maxProperties: 64
                                    type: object
                                type: object
                                x-kubernetes-map-type: atomic
                              vmSelector:
                                description: VMSelector picks VMs by their tags.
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
                                          description: Operator is In, NotIn, Exists
                                            or DoesNotExist.
                                          enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                          type: string
                                        values:
                                          description: Values is required for In and
                                            NotIn, and forbidden otherwise.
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
                                        message: In and NotIn need at least one value;
                                          Exists and DoesNotExist take none
                                        rule: self.operator.endsWith('In') == (has(self.values)
                                          && size(self.values) > 0)
                                    maxItems: 16
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  matchLabels:
                                    additionalProperties:
                                      type: string
                                    description: MatchLabels lists tags that must
                                      have exactly these values.
                                    maxProperties: 64
                                    type: object
                                type: object
                                x-kubernetes-map-type: atomic
                            type: object
                            x-kubernetes-validations:
                            - message: set either ipBlock or selectors (vmSelector,
                                serviceSelector, namespaceSelector)
                              rule: has(self.ipBlock) != (has(self.vmSelector) ||
                                has(self.serviceSelector) || has(self.namespaceSelector))
                            - fieldPath: .serviceSelector
                              message: cannot share a peer with vmSelector; list two
                                peers
                              rule: '!(has(self.vmSelector) && has(self.serviceSelector))'
                          maxItems: 256
                          type: array
                          x-kubernetes-list-type: atomic
                        ports:
                          description: Ports lists the destination ports. Empty means
                            every protocol and port.
                          items:
                            description: A Port is a protocol and, optionally, a part
                              of it.
                            properties:
                              endPort:
                                description: EndPort makes the entry a range from
                                  port to endPort, inclusive.
                                format: int32
                                maximum: 65535
                                minimum: 1
                                type: integer
                              icmp:
                                description: ICMP narrows ICMP or ICMPv6 to one type
                                  of message.
                                properties:
                                  code:
                                    description: Code is the message code. The default
                                      is every code.
                                    format: int32
                                    maximum: 255
                                    minimum: 0
                                    type: integer
                                  type:
                                    description: Type is the message type, such as
                                      8 for an IPv4 echo request.
                                    format: int32
                                    maximum: 255
                                    minimum: 0
                                    type: integer
                                required:
                                - type
                                type: object
                              port:
                                description: Port is a port number; VMs have no named
                                  ports. The default is every port.
                                format: int32
                                maximum: 65535
                                minimum: 1
                                type: integer
                              protocol:
                                default: TCP
                                description: |-
                                  Protocol is TCP unless set. ICMP with no type covers IPv4 and IPv6. The
                                  families number their types differently, so with a type ICMP covers
                                  IPv4 and ICMPv6 covers IPv6.
                                enum:
                                - TCP
                                - UDP
                                - SCTP
                                - ICMP
                                - ICMPv6
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - fieldPath: .endPort
                              message: needs port, and must not be below it
                              rule: '!has(self.endPort) || (has(self.port) && self.endPort
                                >= self.port)'
                            - fieldPath: .port
                              message: ICMP has no ports; use icmp.type
                              rule: '!has(self.port) || !self.protocol.startsWith(''ICMP'')'
                            - fieldPath: .icmp
                              message: needs protocol ICMP or ICMPv6
                              rule: '!has(self.icmp) || self.protocol.startsWith(''ICMP'')'
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: atomic
                  policyTypes:
                    description: |-
                      PolicyTypes lists the directions in which the selected VMs are isolated.
                      The default is Ingress, and Egress too if there are egress rules.
                    items:
                      description: A PolicyType is a direction of traffic, as seen
                        from a selected VM.
                      enum:
                      - Ingress
                      - Egress
                      type: string
                    maxItems: 2
                    type: array
                    x-kubernetes-list-type: set
                  provider:
                    description: Provider is the cloud whose VMs the policy selects.
                      Peers may be anywhere.
                    enum:
                    - AWS
                    - vSphere
                    type: string
                    x-kubernetes-validations:
                    - message: is immutable
                      rule: self == oldSelf
                    - message: vSphere has no firewall; use a SwitchPortVLAN
                      rule: self != 'vSphere'
                  vmSelector:
                    description: |-
                      VMSelector picks the namespace's VMs that the policy applies to. An
                      empty selector picks them all.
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
                required:
                - provider
                type: object
            required:
            - forProvider
            type: object
          status:
            description: OutcomeStatus is the observed state of a grant or a security
              group.
            properties:
              atProvider:
                description: AtProvider is what became of it in the cloud.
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

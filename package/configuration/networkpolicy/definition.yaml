# Code generated from apis/tenant by `make generate`. DO NOT EDIT.
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: tenantnetworkpolicies.tenant.selvage.crossplane.io
spec:
  defaultCompositionRef:
    name: tenantnetworkpolicies.tenant.selvage.crossplane.io
  group: tenant.selvage.crossplane.io
  names:
    categories:
    - selvage
    kind: TenantNetworkPolicy
    listKind: TenantNetworkPolicyList
    plural: tenantnetworkpolicies
    shortNames:
    - tnp
    singular: tenantnetworkpolicy
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Isolated')].status
      name: ISOLATED
      type: string
    - jsonPath: .status.vms
      name: VMS
      type: integer
    - jsonPath: .status.conditions[?(@.type=='Enforced')].reason
      name: REASON
      type: string
    name: v1alpha1
    referenceable: true
    schema:
      openAPIV3Schema:
        description: |-
          A TenantNetworkPolicy says which connections a namespace's VMs admit, on
          every cloud that the namespace has grants in.
        properties:
          spec:
            description: PolicySpec means what a Kubernetes NetworkPolicy means, with
              VMs for pods.
            properties:
              egress:
                description: Egress lists the outbound connections to allow.
                items:
                  description: An EgressRule allows connections to any of its peers
                    on any of its ports.
                  properties:
                    ports:
                      description: Ports lists the destination ports. Empty means
                        every protocol and port.
                      items:
                        description: A Port is a protocol and, optionally, a part
                          of it.
                        properties:
                          endPort:
                            description: EndPort makes the entry a range from port
                              to endPort, inclusive.
                            format: int32
                            maximum: 65535
                            minimum: 1
                            type: integer
                          icmp:
                            description: ICMP narrows ICMP or ICMPv6 to one type of
                              message.
                            properties:
                              code:
                                description: Code is the message code. The default
                                  is every code.
                                format: int32
                                maximum: 255
                                minimum: 0
                                type: integer
                              type:
                                description: Type is the message type, such as 8 for
                                  an IPv4 echo request.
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
                      description: To lists the destinations. Empty means every address.
                      items:
                        description: 'A Peer is the other end of a connection: VMs,
                          services or an address block.'
                        properties:
                          ipBlock:
                            description: IPBlock picks addresses, whether or not VMs
                              hold them.
                            properties:
                              cidr:
                                description: CIDR is an IPv4 or IPv6 range. Host bits
                                  are cleared.
                                format: cidr
                                maxLength: 43
                                type: string
                                x-kubernetes-validations:
                                - message: must be a CIDR with no leading zeros and
                                    no IPv4 inside IPv6
                                  rule: isCIDR(self)
                              except:
                                description: Except lists smaller ranges inside the
                                  block to leave out.
                                items:
                                  description: A CIDR is an address range, such as
                                    10.0.0.0/16 or 2001:db8::/64.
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
                                      description: Operator is In, NotIn, Exists or
                                        DoesNotExist.
                                      enum:
                                      - In
                                      - NotIn
                                      - Exists
                                      - DoesNotExist
                                      type: string
                                    values:
                                      description: Values is required for In and NotIn,
                                        and forbidden otherwise.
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
                                description: MatchLabels lists tags that must have
                                  exactly these values.
                                maxProperties: 64
                                type: object
                            type: object
                            x-kubernetes-map-type: atomic
                          serviceSelector:
                            description: ServiceSelector picks load balancers and
                              databases by their tags.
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
                                      description: Operator is In, NotIn, Exists or
                                        DoesNotExist.
                                      enum:
                                      - In
                                      - NotIn
                                      - Exists
                                      - DoesNotExist
                                      type: string
                                    values:
                                      description: Values is required for In and NotIn,
                                        and forbidden otherwise.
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
                                description: MatchLabels lists tags that must have
                                  exactly these values.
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
                                      description: Operator is In, NotIn, Exists or
                                        DoesNotExist.
                                      enum:
                                      - In
                                      - NotIn
                                      - Exists
                                      - DoesNotExist
                                      type: string
                                    values:
                                      description: Values is required for In and NotIn,
                                        and forbidden otherwise.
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
                                description: MatchLabels lists tags that must have
                                  exactly these values.
                                maxProperties: 64
                                type: object
                            type: object
                            x-kubernetes-map-type: atomic
                        type: object
                        x-kubernetes-validations:
                        - message: set either ipBlock or selectors (vmSelector, serviceSelector,
                            namespaceSelector)
                          rule: has(self.ipBlock) != (has(self.vmSelector) || has(self.serviceSelector)
                            || has(self.namespaceSelector))
                        - fieldPath: .serviceSelector
                          message: cannot share a peer with vmSelector; list two peers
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
                  description: An IngressRule allows connections from any of its peers
                    to any of its ports.
                  properties:
                    from:
                      description: From lists the sources. Empty means every address.
                      items:
                        description: 'A Peer is the other end of a connection: VMs,
                          services or an address block.'
                        properties:
                          ipBlock:
                            description: IPBlock picks addresses, whether or not VMs
                              hold them.
                            properties:
                              cidr:
                                description: CIDR is an IPv4 or IPv6 range. Host bits
                                  are cleared.
                                format: cidr
                                maxLength: 43
                                type: string
                                x-kubernetes-validations:
                                - message: must be a CIDR with no leading zeros and
                                    no IPv4 inside IPv6
                                  rule: isCIDR(self)
                              except:
                                description: Except lists smaller ranges inside the
                                  block to leave out.
                                items:
                                  description: A CIDR is an address range, such as
                                    10.0.0.0/16 or 2001:db8::/64.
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
                                      description: Operator is In, NotIn, Exists or
                                        DoesNotExist.
                                      enum:
                                      - In
                                      - NotIn
                                      - Exists
                                      - DoesNotExist
                                      type: string
                                    values:
                                      description: Values is required for In and NotIn,
                                        and forbidden otherwise.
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
                                description: MatchLabels lists tags that must have
                                  exactly these values.
                                maxProperties: 64
                                type: object
                            type: object
                            x-kubernetes-map-type: atomic
                          serviceSelector:
                            description: ServiceSelector picks load balancers and
                              databases by their tags.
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
                                      description: Operator is In, NotIn, Exists or
                                        DoesNotExist.
                                      enum:
                                      - In
                                      - NotIn
                                      - Exists
                                      - DoesNotExist
                                      type: string
                                    values:
                                      description: Values is required for In and NotIn,
                                        and forbidden otherwise.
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
                                description: MatchLabels lists tags that must have
                                  exactly these values.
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
                                      description: Operator is In, NotIn, Exists or
                                        DoesNotExist.
                                      enum:
                                      - In
                                      - NotIn
                                      - Exists
                                      - DoesNotExist
                                      type: string
                                    values:
                                      description: Values is required for In and NotIn,
                                        and forbidden otherwise.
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
                                description: MatchLabels lists tags that must have
                                  exactly these values.
                                maxProperties: 64
                                type: object
                            type: object
                            x-kubernetes-map-type: atomic
                        type: object
                        x-kubernetes-validations:
                        - message: set either ipBlock or selectors (vmSelector, serviceSelector,
                            namespaceSelector)
                          rule: has(self.ipBlock) != (has(self.vmSelector) || has(self.serviceSelector)
                            || has(self.namespaceSelector))
                        - fieldPath: .serviceSelector
                          message: cannot share a peer with vmSelector; list two peers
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
                            description: EndPort makes the entry a range from port
                              to endPort, inclusive.
                            format: int32
                            maximum: 65535
                            minimum: 1
                            type: integer
                          icmp:
                            description: ICMP narrows ICMP or ICMPv6 to one type of
                              message.
                            properties:
                              code:
                                description: Code is the message code. The default
                                  is every code.
                                format: int32
                                maximum: 255
                                minimum: 0
                                type: integer
                              type:
                                description: Type is the message type, such as 8 for
                                  an IPv4 echo request.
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
                  description: A PolicyType is a direction of traffic, as seen from
                    a selected VM.
                  enum:
                  - Ingress
                  - Egress
                  type: string
                maxItems: 2
                type: array
                x-kubernetes-list-type: set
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
                          description: Values is required for In and NotIn, and forbidden
                            otherwise.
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
                        message: In and NotIn need at least one value; Exists and
                          DoesNotExist take none
                        rule: self.operator.endsWith('In') == (has(self.values) &&
                          size(self.values) > 0)
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: MatchLabels lists tags that must have exactly these
                      values.
                    maxProperties: 64
                    type: object
                type: object
                x-kubernetes-map-type: atomic
            type: object
          status:
            description: TenantNetworkPolicyStatus sums up the policy's outcome on
              every cloud.
            properties:
              findings:
                description: Findings lists the first 20 things that need attention.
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
        required:
        - spec
        type: object
    served: true

package awssim

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
)

// A nic is an elastic network interface.
type nic struct {
	id, vpc, subnet, zone string
	description           string
	interfaceType         string
	requester             string       // The service that manages it, if one does.
	ipv4, ipv6            []netip.Addr // The first IPv4 address is the primary one.
	groups                []groupRef
	attachment            attachment // Zero if it has none.
	tags                  tags
}

type groupRef struct{ id, name string }

func (n *nic) status() string {
	if n.attachment.id == "" {
		return "available"
	}
	return "in-use"
}

func (n *nic) groupIDs() []string {
	return convert(n.groups, func(g groupRef) string { return g.id })
}

var nics = kind[nic]{
	noun: "networkInterface ID", idPrefix: "eni-", idParam: "NetworkInterfaceId",
	malformed: "InvalidNetworkInterfaceId.Malformed", notFound: "InvalidNetworkInterfaceID.NotFound",
	pager: ec2Pager(5, 1000),
	table: func(r *Region) *table[nic] { return r.nics },
	tags:  func(n *nic) *tags { return &n.tags },
	fields: map[string]field[nic]{
		"addresses.private-ip-address": func(n *nic) []string { return addressTexts(n.ipv4) },
		"attachment.instance-id":       func(n *nic) []string { return present(n.attachment.instance) },
		"availability-zone":            func(n *nic) []string { return one(n.zone) },
		"description":                  func(n *nic) []string { return one(n.description) },
		"group-id":                     (*nic).groupIDs,
		"interface-type":               func(n *nic) []string { return one(n.interfaceType) },
		"ipv6-addresses.ipv6-address":  func(n *nic) []string { return addressTexts(n.ipv6) },
		"network-interface-id":         func(n *nic) []string { return one(n.id) },
		"private-ip-address":           func(n *nic) []string { return addressTexts(n.ipv4) },
		"requester-id":                 func(n *nic) []string { return present(n.requester) },
		"requester-managed":            func(n *nic) []string { return one(strconv.FormatBool(n.requester != "")) },
		"status":                       func(n *nic) []string { return one(n.status()) },
		"subnet-id":                    func(n *nic) []string { return one(n.subnet) },
		"vpc-id":                       func(n *nic) []string { return one(n.vpc) },
	},
}

// A nicSpec asks for an interface.
type nicSpec struct {
	subnet, description string
	groups              []string     // The VPC's default group if empty.
	ipv4, ipv6          []netip.Addr // Chosen addresses.
	ipv6Count           int
	tags                tags
}

func parseNICSpec(p *params) (spec nicSpec, err error) {
	spec = nicSpec{subnet: p.text("SubnetId"), description: p.text("Description"), groups: p.texts("SecurityGroupId")}
	if p.has("PrivateIpAddress") {
		a, err := p.address("PrivateIpAddress", ipv4)
		if err != nil {
			return spec, err
		}
		spec.ipv4 = append(spec.ipv4, a)
	}
	for _, item := range p.list("PrivateIpAddresses") {
		a, err := item.address("PrivateIpAddress", ipv4)
		if err != nil {
			return spec, err
		}
		if item.flag("Primary") {
			spec.ipv4 = slices.Insert(spec.ipv4, 0, a)
		} else {
			spec.ipv4 = append(spec.ipv4, a)
		}
	}
	for _, item := range p.list("Ipv6Addresses") {
		a, err := item.address("Ipv6Address", ipv6)
		if err != nil {
			return spec, err
		}
		spec.ipv6 = append(spec.ipv6, a)
	}
	spec.ipv6Count, err = p.number("Ipv6AddressCount", 0)
	return spec, err
}

// newNIC leases an interface's addresses, and returns it for the caller to store.
func (r *Region) newNIC(spec nicSpec) (*nic, error) {
	s, err := subnets.find(r, spec.subnet)
	if err != nil {
		return nil, err
	}
	n := &nic{
		id: r.sim.newID("eni"), vpc: s.vpc, subnet: s.id, zone: s.zone,
		description: spec.description, interfaceType: "interface", tags: spec.tags,
	}
	if len(spec.groups) == 0 {
		spec.groups = one(r.vpcs.get(s.vpc, latest).defaultGroup)
	}
	if err := r.setGroups(n, spec.groups); err != nil {
		return nil, err
	}
	if n.ipv4, err = r.lease(block{s.id, s.cidr}, spec.ipv4, 1); err != nil {
		return nil, err
	}
	if n.ipv6, err = r.lease(block{s.id, s.cidr6}, spec.ipv6, spec.ipv6Count); err != nil {
		return nil, err
	}
	return n, nil
}

// newManagedNIC is newNIC for a service, which attaches the interface to a
// machine of its own.
func (r *Region) newManagedNIC(requester string, spec nicSpec) (*nic, error) {
	n, err := r.newNIC(spec)
	if err != nil {
		return nil, err
	}
	n.requester = requester
	n.attachment = r.newAttachment("", 1)
	return n, nil
}

func (r *Region) setGroups(n *nic, ids []string) error {
	var refs []groupRef
	for _, id := range ids {
		g, err := r.groupIn(n.vpc, id)
		if err != nil {
			return err
		}
		if ref := (groupRef{g.id, g.name}); !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	if quota := r.sim.quotas.GroupsPerInterface; len(refs) > quota {
		return refuse("SecurityGroupsPerInterfaceLimitExceeded", "An interface has at most %d security groups", quota)
	}
	n.groups = refs
	return nil
}

func (r *Region) deleteNIC(n *nic) {
	for _, a := range slices.Concat(n.ipv4, n.ipv6) {
		r.leases.delete(leaseID(n.subnet, a))
	}
	r.nics.delete(n.id)
}

// checkOwned refuses a change to an interface that a service manages. EC2 uses
// the same code as for bad credentials.
func (n *nic) checkOwned() error {
	if n.requester != "" {
		return refuse("AuthFailure", "You do not have permission to access the specified resource.")
	}
	return nil
}

func createNetworkInterface(q *request) (reply, error) {
	spec, err := parseNICSpec(q.params)
	if err != nil {
		return nil, err
	}
	t, err := q.tagSpecifications("network-interface")
	if err != nil {
		return nil, err
	}
	spec.tags = t["network-interface"]
	n, err := q.region.newNIC(spec)
	if err != nil {
		return nil, err
	}
	q.region.nics.put(n.id, n)
	return func(d *document) { d.element("networkInterface", func() { d.nic(q.region, n) }) }, nil
}

func modifyNetworkInterfaceAttribute(q *request) (reply, error) {
	n, err := nics.find(q.region, q.text("NetworkInterfaceId"))
	if err != nil {
		return nil, err
	}
	if err := n.checkOwned(); err != nil {
		return nil, err
	}
	changed := *n
	switch ids, description := q.texts("SecurityGroupId"), q.member("Description"); {
	case len(ids) > 0 && description == nil:
		err = q.region.setGroups(&changed, ids)
	case len(ids) == 0 && description != nil:
		changed.description = description.text("Value")
	default:
		err = cmp.Or(q.refuseUnread(), refuse("InvalidParameterCombination", "Exactly one attribute must be given"))
	}
	q.region.nics.put(n.id, &changed)
	return done, err
}

func describeNetworkInterfaces(q *request) (reply, error) {
	q.ignore("IncludeManagedResources") // Nothing is hidden.
	page, next, err := nics.describe(q)
	return func(d *document) {
		list(d, "networkInterfaceSet", page, func(n *nic) { d.nic(q.region, n) })
		d.optional("nextToken", next)
	}, err
}

func (d *document) nic(r *Region, n *nic) {
	d.nicSummary(r, n)
	d.text("availabilityZone", n.zone)
	d.optional("requesterId", n.requester)
	d.flag("requesterManaged", n.requester != "")
	if a := n.attachment; a.id != "" {
		d.element("attachment", func() {
			d.attachment(a)
			d.optional("instanceId", a.instance)
			d.text("instanceOwnerId", cmp.Or(n.requester, r.account))
		})
	}
	d.tagSet(n.tags)
}

// nicSummary writes what an instance also shows of its interfaces. That leaves
// out their tags, and whether a service manages them.
func (d *document) nicSummary(r *Region, n *nic) {
	d.text("networkInterfaceId", n.id)
	d.text("vpcId", n.vpc)
	d.text("subnetId", n.subnet)
	d.text("ownerId", r.account)
	d.text("description", n.description)
	d.text("interfaceType", n.interfaceType)
	d.text("status", n.status())
	d.text("privateIpAddress", n.ipv4[0].String())
	list(d, "privateIpAddressesSet", n.ipv4, func(a netip.Addr) {
		d.text("privateIpAddress", a.String())
		d.flag("primary", a == n.ipv4[0])
	})
	list(d, "ipv6AddressesSet", n.ipv6, func(a netip.Addr) { d.text("ipv6Address", a.String()) })
	d.groupSet(n.groups)
}

func (d *document) groupSet(refs []groupRef) {
	list(d, "groupSet", refs, func(g groupRef) {
		d.text("groupId", g.id)
		d.text("groupName", g.name)
	})
}

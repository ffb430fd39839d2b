package awssim

import (
	"encoding/binary"
	"net/netip"
	"strconv"
)

type vpc struct {
	id           string
	cidr, cidr6  netip.Prefix
	isDefault    bool
	defaultGroup string
	tags         tags
}

var vpcs = kind[vpc]{
	noun: "vpc ID", idPrefix: "vpc-", idParam: "VpcId",
	malformed: "InvalidVpcID.Malformed", notFound: "InvalidVpcID.NotFound",
	pager: ec2Pager(5, 1000),
	table: func(r *Region) *table[vpc] { return r.vpcs },
	tags:  func(v *vpc) *tags { return &v.tags },
	fields: map[string]field[vpc]{
		"cidr":       func(v *vpc) []string { return one(v.cidr.String()) },
		"is-default": func(v *vpc) []string { return one(strconv.FormatBool(v.isDefault)) },
		"state":      func(*vpc) []string { return one("available") },
		"vpc-id":     func(v *vpc) []string { return one(v.id) },
	},
}

// A VPC describes a VPC with one subnet that fills it.
type VPC struct {
	CIDR    netip.Prefix // From /16 to /28.
	IPv6    bool
	Default bool // Whether it is the region's default VPC.
	Tags    map[string]string
}

// A Network holds the IDs of what AddVPC made.
type Network struct{ VPC, Subnet, DefaultGroup string }

// AddVPC adds a VPC, its default group and a subnet.
func (r *Region) AddVPC(spec VPC) (Network, error) {
	var n Network
	err := r.update(func() error {
		v, err := r.addVPC(spec)
		if err != nil {
			return err
		}
		s := &subnet{vpc: v.id, cidr: v.cidr}
		if spec.IPv6 {
			s.cidr6 = netip.PrefixFrom(v.cidr6.Addr(), 64)
		}
		if err := r.addSubnet(s); err != nil {
			return err
		}
		n = Network{VPC: v.id, Subnet: s.id, DefaultGroup: v.defaultGroup}
		return nil
	})
	return n, err
}

func (r *Region) addVPC(spec VPC) (*vpc, error) {
	if !validNetworkSize(spec.CIDR) {
		return nil, refuse("InvalidVpc.Range", "The CIDR '%s' is invalid", spec.CIDR)
	}
	if spec.Default && r.defaultVPC() != nil {
		return nil, refuse("DefaultVpcAlreadyExists", "The region already has a default VPC")
	}
	t, err := r.withTags(nil, spec.Tags)
	if err != nil {
		return nil, err
	}
	v := &vpc{id: r.sim.newID("vpc"), cidr: spec.CIDR.Masked(), isDefault: spec.Default, tags: t}
	if spec.IPv6 {
		addr := [16]byte{0x26, 0x00}
		binary.BigEndian.PutUint64(addr[2:], r.sim.unique())
		v.cidr6 = netip.PrefixFrom(netip.AddrFrom16(addr), 56).Masked()
	}

	g := r.newGroup(v, defaultGroupName, "default VPC security group")
	g.rules[ingress] = []rule{{traffic: allTraffic, peer: peer{group: g.id}}}
	r.groups.put(g.id, g)
	v.defaultGroup = g.id
	r.vpcs.put(v.id, v)
	return v, nil
}

func validNetworkSize(p netip.Prefix) bool {
	return p.Addr().Is4() && p.Bits() >= 16 && p.Bits() <= 28
}

func (r *Region) defaultVPC() *vpc {
	for _, v := range r.vpcs.all(latest) {
		if v.isDefault {
			return v
		}
	}
	return nil
}

func createVpc(q *request) (reply, error) {
	cidr, err := q.prefix("CidrBlock", ipv4)
	if err != nil {
		return nil, err
	}
	t, err := q.tagSpecifications("vpc")
	if err != nil {
		return nil, err
	}
	v, err := q.region.addVPC(VPC{CIDR: cidr, IPv6: q.flag("AmazonProvidedIpv6CidrBlock"), Tags: t["vpc"]})
	if err != nil {
		return nil, err
	}
	return func(d *document) { d.element("vpc", func() { d.vpc(q.region, v) }) }, nil
}

func describeVpcs(q *request) (reply, error) {
	page, next, err := vpcs.describe(q)
	return func(d *document) {
		list(d, "vpcSet", page, func(v *vpc) { d.vpc(q.region, v) })
		d.optional("nextToken", next)
	}, err
}

func (d *document) vpc(r *Region, v *vpc) {
	d.text("vpcId", v.id)
	d.text("ownerId", r.account)
	d.text("state", "available")
	d.flag("isDefault", v.isDefault)
	d.text("cidrBlock", v.cidr.String())
	d.association("cidrBlock", v.cidr)
	d.association("ipv6CidrBlock", v.cidr6)
	d.tagSet(v.tags)
}

// association writes the set that holds a VPC's or a subnet's block, if it has one.
func (d *document) association(name string, cidr netip.Prefix) {
	if !cidr.IsValid() {
		return
	}
	list(d, name+"AssociationSet", one(cidr.String()), func(cidr string) {
		d.text(name, cidr)
		d.element(name+"State", func() { d.text("state", "associated") })
	})
}

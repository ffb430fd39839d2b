package awssim

import (
	"cmp"
	"net/netip"
)

type subnet struct {
	id, vpc, zone string
	cidr, cidr6   netip.Prefix
	tags          tags
}

var subnets = kind[subnet]{
	noun: "subnet ID", idPrefix: "subnet-", idParam: "SubnetId",
	malformed: "InvalidSubnetID.Malformed", notFound: "InvalidSubnetID.NotFound",
	table: func(r *Region) *table[subnet] { return r.subnets },
	tags:  func(s *subnet) *tags { return &s.tags },
}

// addSubnet gives s an ID, and a zone if it has none, and stores it.
func (r *Region) addSubnet(s *subnet) error {
	v, err := vpcs.find(r, s.vpc)
	if err != nil {
		return err
	}
	if !validNetworkSize(s.cidr) || !within(s.cidr, v.cidr) {
		return refuse("InvalidSubnet.Range", "The CIDR '%s' is invalid", s.cidr)
	}
	if s.cidr6.IsValid() && (s.cidr6.Bits() > 64 || !within(s.cidr6, v.cidr6)) {
		return refuse("InvalidSubnet.Range", "The IPv6 CIDR '%s' is invalid", s.cidr6)
	}
	for _, other := range r.subnets.all(latest) {
		if other.vpc == s.vpc && (other.cidr.Overlaps(s.cidr) || other.cidr6.Overlaps(s.cidr6)) {
			return refuse("InvalidSubnet.Conflict", "The subnet would overlap %s", other.id)
		}
	}
	s.id, s.zone = r.sim.newID("subnet"), cmp.Or(s.zone, r.name+"a")
	s.cidr, s.cidr6 = s.cidr.Masked(), s.cidr6.Masked()
	r.subnets.put(s.id, s)
	return nil
}

func within(inner, outer netip.Prefix) bool {
	return outer.Contains(inner.Addr()) && inner.Bits() >= outer.Bits()
}

func createSubnet(q *request) (reply, error) {
	t, err := q.tagSpecifications("subnet")
	if err != nil {
		return nil, err
	}
	s := &subnet{vpc: q.text("VpcId"), zone: q.text("AvailabilityZone"), tags: t["subnet"]}
	if s.cidr, err = q.prefix("CidrBlock", ipv4); err != nil {
		return nil, err
	}
	if q.has("Ipv6CidrBlock") {
		if s.cidr6, err = q.prefix("Ipv6CidrBlock", ipv6); err != nil {
			return nil, err
		}
	}
	return func(d *document) {
		d.element("subnet", func() {
			d.text("subnetId", s.id)
			d.text("vpcId", s.vpc)
			d.text("ownerId", q.region.account)
			d.text("state", "available")
			d.text("availabilityZone", s.zone)
			d.text("cidrBlock", s.cidr.String())
			d.association("ipv6CidrBlock", s.cidr6)
			d.tagSet(s.tags)
		})
	}, q.region.addSubnet(s)
}

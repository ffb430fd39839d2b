package awssim

import (
	"net/netip"

	"go4.org/netipx"
)

type family int

const (
	ipv4 family = iota
	ipv6
)

func familyOf(a netip.Addr) family {
	if a.Is4() {
		return ipv4
	}
	return ipv6
}

// A block is a subnet's range of one family.
type block struct {
	subnet string
	cidr   netip.Prefix
}

// usable leaves out the first four addresses and the last, which AWS keeps.
func (b block) usable() netipx.IPRange {
	return netipx.IPRangeFrom(b.cidr.Addr().Next().Next().Next().Next(), netipx.PrefixLastIP(b.cidr).Prev())
}

// A lease marks an address of a subnet as taken.
type lease struct{}

func leaseID(subnet string, a netip.Addr) string { return subnet + " " + a.String() }

// lease takes the chosen addresses from a block, then as many more as make count.
func (r *Region) lease(b block, chosen []netip.Addr, count int) ([]netip.Addr, error) {
	if !b.cidr.IsValid() && max(len(chosen), count) > 0 {
		return nil, invalid("The subnet %s has no IPv6 CIDR block", b.subnet)
	}
	var leased []netip.Addr
	for _, a := range chosen {
		if !b.usable().Contains(a) {
			return nil, invalid("The address %s is reserved, or outside the subnet's range", a)
		}
		if !r.tryLease(b, a) {
			return nil, refuse("InvalidIPAddress.InUse", "The address %s is in use", a)
		}
		leased = append(leased, a)
	}
	for len(leased) < count {
		a, err := r.leaseNext(b)
		if err != nil {
			return nil, err
		}
		leased = append(leased, a)
	}
	return leased, nil
}

// leaseNext goes round the block, so a released address is in time used again.
func (r *Region) leaseNext(b block) (netip.Addr, error) {
	usable := b.usable()
	last, ok := r.lastLeased[b]
	if !ok {
		last = usable.To()
	}
	for a := last; ; {
		if a = a.Next(); !usable.Contains(a) {
			a = usable.From()
		}
		if r.tryLease(b, a) {
			r.lastLeased[b] = a
			return a, nil
		}
		if a == last {
			return netip.Addr{}, refuse("InsufficientFreeAddressesInSubnet", "The subnet %s has no free address", b.subnet)
		}
	}
}

func (r *Region) tryLease(b block, a netip.Addr) bool {
	id := leaseID(b.subnet, a)
	if r.leases.get(id, latest) != nil {
		return false
	}
	r.leases.put(id, &lease{})
	return true
}

func addressTexts(addrs []netip.Addr) []string { return convert(addrs, netip.Addr.String) }

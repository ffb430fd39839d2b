package awssim

import "strings"

// A permission is how rules travel: one kind of traffic, with its rules sorted
// by type of peer.
type permission struct {
	traffic                         traffic
	ipv4, ipv6, groups, prefixLists []rule
}

func permissionsOf(rules []rule) []*permission {
	var all []*permission
	byTraffic := map[traffic]*permission{}
	for _, r := range rules {
		p := byTraffic[r.traffic]
		if p == nil {
			p = &permission{traffic: r.traffic}
			byTraffic[r.traffic] = p
			all = append(all, p)
		}
		switch {
		case r.peer.group != "":
			p.groups = append(p.groups, r)
		case r.peer.prefixList != "":
			p.prefixLists = append(p.prefixLists, r)
		case r.peer.cidr.Addr().Is4():
			p.ipv4 = append(p.ipv4, r)
		default:
			p.ipv6 = append(p.ipv6, r)
		}
	}
	return all
}

func (d *document) permissions(name string, region *Region, rules []rule) {
	peer := func(name string, r rule) {
		d.text(name, r.peer.String())
		d.optional("description", r.description)
	}
	list(d, name, permissionsOf(rules), func(p *permission) {
		d.text("ipProtocol", p.traffic.protocol)
		if p.traffic.hasPorts() {
			d.number("fromPort", int(p.traffic.from))
			d.number("toPort", int(p.traffic.to))
		}
		list(d, "ipRanges", p.ipv4, func(r rule) { peer("cidrIp", r) })
		list(d, "ipv6Ranges", p.ipv6, func(r rule) { peer("cidrIpv6", r) })
		list(d, "prefixListIds", p.prefixLists, func(r rule) { peer("prefixListId", r) })
		list(d, "groups", p.groups, func(r rule) {
			d.text("userId", region.account)
			peer("groupId", r)
		})
	})
}

func parsePermissions(q *request) ([]rule, error) {
	permissions := q.list("IpPermissions")
	if len(permissions) == 0 {
		return nil, missing("IpPermissions")
	}
	var rules []rule
	for _, p := range permissions {
		parsed, err := parsePermission(p, q.region.account)
		if err != nil {
			return nil, err
		}
		rules = append(rules, parsed...)
	}
	return rules, nil
}

func parsePermission(p *params, account string) ([]rule, error) {
	t, err := parseTraffic(p)
	if err != nil {
		return nil, err
	}
	var rules []rule
	for _, peerList := range []string{"IpRanges", "Ipv6Ranges", "PrefixListIds", "Groups"} {
		for _, item := range p.list(peerList) {
			r := rule{traffic: t, description: item.text("Description")}
			if r.peer, err = parsePeer(peerList, item, account); err != nil {
				return nil, err
			}
			// The API reference allows an ampersand only beside a CIDR.
			if !validGroupText(r.description) || !r.peer.cidr.IsValid() && strings.Contains(r.description, "&") {
				return nil, invalid("Invalid rule description %q", r.description)
			}
			rules = append(rules, r)
		}
	}
	if len(rules) == 0 {
		return nil, missing("IpRanges, Ipv6Ranges, PrefixListIds or Groups")
	}
	return rules, nil
}

func parsePeer(peerList string, item *params, account string) (p peer, err error) {
	switch peerList {
	case "IpRanges":
		p.cidr, err = item.prefix("CidrIp", ipv4)
	case "Ipv6Ranges":
		p.cidr, err = item.prefix("CidrIpv6", ipv6)
	case "PrefixListIds":
		if p.prefixList = item.text("PrefixListId"); p.prefixList == "" {
			err = missing("PrefixListId")
		}
	default:
		item.ignore("VpcId")
		if p.group = item.text("GroupId"); p.group == "" {
			err = missing("GroupId")
		} else if owner := item.text("UserId"); owner != "" && owner != account {
			err = refuse(groups.notFound, "The security group '%s' does not exist in account %s", p.group, owner)
		}
	}
	return p, err
}

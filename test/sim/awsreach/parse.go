package awsreach

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

var protocolNumbers = map[string]int{
	"icmp": ProtocolICMP, "tcp": ProtocolTCP, "udp": ProtocolUDP, "icmpv6": ProtocolICMPv6,
}

// A parser fills in groups, which all exist beforehand so that rules can refer
// to them.
type parser struct {
	groups      map[string]*group
	prefixLists map[string][]netip.Prefix
}

func (p parser) parseRules(in types.SecurityGroup) (err error) {
	g := p.groups[aws.ToString(in.GroupId)]
	if g.ingress, err = p.parsePermissions(in.IpPermissions); err != nil {
		return err
	}
	g.egress, err = p.parsePermissions(in.IpPermissionsEgress)
	return err
}

func (p parser) parsePermissions(in []types.IpPermission) ([]permission, error) {
	out := make([]permission, len(in))
	for i, given := range in {
		var err error
		if out[i], err = parseTraffic(given); err != nil {
			return nil, err
		}
		if out[i].prefixes, err = p.parsePrefixes(given); err != nil {
			return nil, err
		}
		for _, pair := range given.UserIdGroupPairs {
			// A group of another account, or a deleted one, has no members here.
			if g := p.groups[aws.ToString(pair.GroupId)]; g != nil {
				out[i].groups = append(out[i].groups, g)
			}
		}
	}
	return out, nil
}

func parseTraffic(in types.IpPermission) (permission, error) {
	name := aws.ToString(in.IpProtocol)
	protocol, ok := protocolNumbers[strings.ToLower(name)]
	if !ok {
		var err error
		if protocol, err = strconv.Atoi(name); err != nil {
			return permission{}, fmt.Errorf("AWS has no protocol %q", name)
		}
	}
	if in.FromPort != nil && in.ToPort != nil {
		return permission{protocol: protocol, from: int(*in.FromPort), to: int(*in.ToPort)}, nil
	}
	if protocol == ProtocolTCP || protocol == ProtocolUDP {
		return permission{}, errors.New("a TCP or UDP rule has no ports")
	}
	return permission{protocol: protocol, from: all, to: all}, nil
}

func (p parser) parsePrefixes(in types.IpPermission) ([]netip.Prefix, error) {
	var cidrs []*string
	for _, r := range in.IpRanges {
		cidrs = append(cidrs, r.CidrIp)
	}
	for _, r := range in.Ipv6Ranges {
		cidrs = append(cidrs, r.CidrIpv6)
	}
	var prefixes []netip.Prefix
	for _, cidr := range cidrs {
		prefix, err := netip.ParsePrefix(aws.ToString(cidr))
		if err != nil {
			return nil, err
		}
		prefixes = append(prefixes, prefix)
	}
	for _, list := range in.PrefixListIds {
		entries, ok := p.prefixLists[aws.ToString(list.PrefixListId)]
		if !ok {
			return nil, fmt.Errorf("the entries of prefix list %s are not given", aws.ToString(list.PrefixListId))
		}
		prefixes = append(prefixes, entries...)
	}
	return prefixes, nil
}

// parseInterface also makes the interface a member of its groups.
func (p parser) parseInterface(in types.NetworkInterface) (*nic, error) {
	addresses, err := parseAddresses(in)
	if err != nil {
		return nil, err
	}
	n := &nic{vpc: aws.ToString(in.VpcId), addresses: addresses}
	for _, held := range in.Groups {
		g := p.groups[aws.ToString(held.GroupId)]
		if g == nil {
			return nil, fmt.Errorf("its group %s is not given", aws.ToString(held.GroupId))
		}
		n.groups = append(n.groups, g)
		for _, a := range addresses {
			g.members[member{n.vpc, a}] = true
		}
	}
	return n, nil
}

func parseAddresses(in types.NetworkInterface) ([]netip.Addr, error) {
	texts := []*string{in.PrivateIpAddress}
	for _, a := range in.PrivateIpAddresses {
		texts = append(texts, a.PrivateIpAddress)
	}
	for _, a := range in.Ipv6Addresses {
		texts = append(texts, a.Ipv6Address)
	}
	var addresses []netip.Addr
	for _, text := range texts {
		if text == nil {
			continue
		}
		a, err := netip.ParseAddr(*text)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(addresses, a) {
			addresses = append(addresses, a)
		}
	}
	return addresses, nil
}

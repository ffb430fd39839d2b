package awssim

import (
	"cmp"
	"net/netip"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// State is all that decides which traffic a region admits, as the SDK would
// return it. It converts to an awsreach.Region.
type State struct {
	Groups      []types.SecurityGroup
	Interfaces  []types.NetworkInterface
	PrefixLists map[string][]netip.Prefix // By ID.
}

// State returns a copy of the true state, whatever the lag, in order of creation.
func (r *Region) State() State {
	r.sim.mu.Lock()
	defer r.sim.mu.Unlock()
	s := State{PrefixLists: map[string][]netip.Prefix{}}
	for _, g := range r.groups.all(latest) {
		s.Groups = append(s.Groups, r.sdkGroup(g))
	}
	for _, n := range r.nics.all(latest) {
		s.Interfaces = append(s.Interfaces, r.sdkInterface(n))
	}
	for _, l := range r.prefixLists.all(latest) {
		s.PrefixLists[l.id] = slices.Clone(l.Entries)
	}
	return s
}

func (r *Region) sdkGroup(g *group) types.SecurityGroup {
	return types.SecurityGroup{
		GroupId:             new(g.id),
		GroupName:           new(g.name),
		Description:         new(g.description),
		VpcId:               new(g.vpc),
		OwnerId:             new(r.account),
		SecurityGroupArn:    new(r.groupARN(g)),
		IpPermissions:       convert(permissionsOf(g.rules[ingress]), r.sdkPermission),
		IpPermissionsEgress: convert(permissionsOf(g.rules[egress]), r.sdkPermission),
		Tags:                sdkTags(g.tags),
	}
}

func (r *Region) sdkPermission(p *permission) types.IpPermission {
	out := types.IpPermission{
		IpProtocol: new(p.traffic.protocol),
		IpRanges: convert(p.ipv4, func(x rule) types.IpRange {
			return types.IpRange{CidrIp: new(x.peer.String()), Description: nilIfEmpty(x.description)}
		}),
		Ipv6Ranges: convert(p.ipv6, func(x rule) types.Ipv6Range {
			return types.Ipv6Range{CidrIpv6: new(x.peer.String()), Description: nilIfEmpty(x.description)}
		}),
		PrefixListIds: convert(p.prefixLists, func(x rule) types.PrefixListId {
			return types.PrefixListId{PrefixListId: new(x.peer.prefixList), Description: nilIfEmpty(x.description)}
		}),
		UserIdGroupPairs: convert(p.groups, func(x rule) types.UserIdGroupPair {
			return types.UserIdGroupPair{GroupId: new(x.peer.group), UserId: new(r.account), Description: nilIfEmpty(x.description)}
		}),
	}
	if p.traffic.hasPorts() {
		out.FromPort, out.ToPort = new(p.traffic.from), new(p.traffic.to)
	}
	return out
}

func (r *Region) sdkInterface(n *nic) types.NetworkInterface {
	out := types.NetworkInterface{
		NetworkInterfaceId: new(n.id),
		VpcId:              new(n.vpc),
		SubnetId:           new(n.subnet),
		AvailabilityZone:   new(n.zone),
		OwnerId:            new(r.account),
		Description:        new(n.description),
		InterfaceType:      types.NetworkInterfaceType(n.interfaceType),
		Status:             types.NetworkInterfaceStatus(n.status()),
		RequesterId:        nilIfEmpty(n.requester),
		RequesterManaged:   new(n.requester != ""),
		PrivateIpAddress:   new(n.ipv4[0].String()),
		PrivateIpAddresses: convert(n.ipv4, func(a netip.Addr) types.NetworkInterfacePrivateIpAddress {
			return types.NetworkInterfacePrivateIpAddress{PrivateIpAddress: new(a.String()), Primary: new(a == n.ipv4[0])}
		}),
		Ipv6Addresses: convert(n.ipv6, func(a netip.Addr) types.NetworkInterfaceIpv6Address {
			return types.NetworkInterfaceIpv6Address{Ipv6Address: new(a.String())}
		}),
		Groups: convert(n.groups, func(g groupRef) types.GroupIdentifier {
			return types.GroupIdentifier{GroupId: new(g.id), GroupName: new(g.name)}
		}),
		TagSet: sdkTags(n.tags),
	}
	if a := n.attachment; a.id != "" {
		out.Attachment = &types.NetworkInterfaceAttachment{
			AttachmentId:        new(a.id),
			InstanceId:          nilIfEmpty(a.instance),
			InstanceOwnerId:     new(cmp.Or(n.requester, r.account)),
			DeviceIndex:         new(int32(a.device)),
			Status:              types.AttachmentStatusAttached,
			AttachTime:          new(a.since.UTC().Truncate(time.Second)),
			DeleteOnTermination: new(a.deleteOnTermination),
		}
	}
	return out
}

func sdkTags(t tags) []types.Tag {
	return convert(t.keys(), func(key string) types.Tag { return types.Tag{Key: new(key), Value: new(t[key])} })
}

func convert[From, To any](items []From, f func(From) To) []To {
	out := slices.Grow([]To(nil), len(items))
	for _, item := range items {
		out = append(out, f(item))
	}
	return out
}

func nilIfEmpty(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

package awsestate

import (
	"context"
	"errors"
	"net/netip"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// image is one of those that moto knows.
const image = "ami-12c6146b"

// A VMSpec describes an instance with one network interface.
type VMSpec struct {
	Name    string // The Name tag, if any.
	Tags    map[string]string
	Groups  []string   // The network's default group if empty.
	Address netip.Addr // Any free one if zero.
}

// A NICSpec describes a further network interface.
type NICSpec struct {
	Groups  []string   // The network's default group if empty.
	Address netip.Addr // Any free one if zero.
}

// A VM is an instance and its primary interface.
type VM struct {
	ID  string
	NIC NIC
}

// A NIC is a network interface.
type NIC struct {
	ID      string
	Address netip.Addr
	IPv6    netip.Addr // Zero unless the network has IPv6.
}

// Launch starts an instance.
func (e *Estate) Launch(ctx context.Context, n Network, spec VMSpec) (VM, error) {
	// The groups go on the interface: moto can never take away those given for
	// the instance itself.
	out, err := e.EC2.RunInstances(ctx, &ec2.RunInstancesInput{
		ImageId:      new(image),
		InstanceType: types.InstanceTypeT3Micro,
		MinCount:     aws.Int32(1),
		MaxCount:     aws.Int32(1),
		NetworkInterfaces: []types.InstanceNetworkInterfaceSpecification{{
			DeviceIndex:      aws.Int32(0),
			SubnetId:         &n.Subnet,
			Groups:           n.orDefault(spec.Groups),
			PrivateIpAddress: optional(spec.Address),
			Ipv6AddressCount: n.ipv6Count(),
		}},
		TagSpecifications: tagsAtCreation(types.ResourceTypeInstance, spec.Name, spec.Tags),
	})
	if err != nil {
		return VM{}, wrap(err, "launch a VM in", n.VPC)
	}
	i := out.Instances[0]
	primary := i.NetworkInterfaces[0]
	var ipv6 *string
	if len(primary.Ipv6Addresses) > 0 {
		ipv6 = primary.Ipv6Addresses[0].Ipv6Address
	} else if n.IPv6.IsValid() {
		// moto overlooks an interface's Ipv6AddressCount at launch.
		assigned, err := e.EC2.AssignIpv6Addresses(ctx, &ec2.AssignIpv6AddressesInput{
			NetworkInterfaceId: primary.NetworkInterfaceId, Ipv6AddressCount: n.ipv6Count(),
		})
		if err != nil {
			return VM{}, wrap(err, "assign an IPv6 address to", aws.ToString(i.InstanceId))
		}
		ipv6 = &assigned.AssignedIpv6Addresses[0]
	}
	nic, err := parseNIC(primary.NetworkInterfaceId, primary.PrivateIpAddress, ipv6)
	return VM{ID: aws.ToString(i.InstanceId), NIC: nic}, err
}

// AddNIC makes an interface and attaches it to an instance, after its others.
func (e *Estate) AddNIC(ctx context.Context, n Network, vm string, spec NICSpec) (NIC, error) {
	device, err := e.nextDevice(ctx, vm)
	if err != nil {
		return NIC{}, wrap(err, "list the interfaces of", vm)
	}
	out, err := e.EC2.CreateNetworkInterface(ctx, &ec2.CreateNetworkInterfaceInput{
		SubnetId:         &n.Subnet,
		Groups:           n.orDefault(spec.Groups),
		PrivateIpAddress: optional(spec.Address),
		Ipv6AddressCount: n.ipv6Count(),
	})
	if err != nil {
		return NIC{}, wrap(err, "create an interface for", vm)
	}
	made := out.NetworkInterface
	_, err = e.EC2.AttachNetworkInterface(ctx, &ec2.AttachNetworkInterfaceInput{
		InstanceId: &vm, NetworkInterfaceId: made.NetworkInterfaceId, DeviceIndex: &device,
	})
	if err != nil {
		return NIC{}, wrap(err, "attach an interface to", vm)
	}
	var ipv6 *string
	if len(made.Ipv6Addresses) > 0 {
		ipv6 = made.Ipv6Addresses[0].Ipv6Address
	}
	return parseNIC(made.NetworkInterfaceId, made.PrivateIpAddress, ipv6)
}

func (e *Estate) nextDevice(ctx context.Context, vm string) (int32, error) {
	out, err := e.EC2.DescribeInstances(ctx, &ec2.DescribeInstancesInput{InstanceIds: []string{vm}})
	if err != nil {
		return 0, err
	}
	if len(out.Reservations) == 0 || len(out.Reservations[0].Instances) == 0 {
		return 0, errors.New("no such instance")
	}
	var last int32
	for _, nic := range out.Reservations[0].Instances[0].NetworkInterfaces {
		last = max(last, aws.ToInt32(nic.Attachment.DeviceIndex))
	}
	return last + 1, nil
}

// SetGroups replaces the groups of an interface.
func (e *Estate) SetGroups(ctx context.Context, nic string, groups ...string) error {
	_, err := e.EC2.ModifyNetworkInterfaceAttribute(ctx, &ec2.ModifyNetworkInterfaceAttributeInput{NetworkInterfaceId: &nic, Groups: groups})
	return wrap(err, "set the groups of", nic)
}

// Terminate terminates an instance. Interfaces from AddNIC outlive it.
func (e *Estate) Terminate(ctx context.Context, vm string) error {
	_, err := e.EC2.TerminateInstances(ctx, &ec2.TerminateInstancesInput{InstanceIds: []string{vm}})
	return wrap(err, "terminate", vm)
}

func (n Network) orDefault(groups []string) []string {
	if len(groups) == 0 {
		return []string{n.DefaultGroup}
	}
	return groups
}

func (n Network) ipv6Count() *int32 {
	if !n.IPv6.IsValid() {
		return nil
	}
	return aws.Int32(1)
}

func optional(a netip.Addr) *string {
	if !a.IsValid() {
		return nil
	}
	return new(a.String())
}

func parseNIC(id, ipv4, ipv6 *string) (nic NIC, err error) {
	nic.ID = aws.ToString(id)
	if nic.Address, err = netip.ParseAddr(aws.ToString(ipv4)); err == nil && ipv6 != nil {
		nic.IPv6, err = netip.ParseAddr(*ipv6)
	}
	return nic, wrap(err, "read the addresses of", nic.ID)
}

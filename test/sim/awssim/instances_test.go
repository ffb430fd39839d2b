package awssim_test

import (
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/selvage-project/selvage/test/sim/awsestate"
	"github.com/selvage-project/selvage/test/sim/awssim"
)

func TestSetGroups(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		var six []string
		for i := range 6 {
			six = append(six, f.newGroup(fmt.Sprint("g", i)))
		}
		vm, elsewhere := f.newVM(six[0]), f.otherNetwork().DefaultGroup
		set := func(groups ...string) func() error {
			return func() error { return f.SetGroups(t.Context(), vm.NIC.ID, groups...) }
		}
		f.refused("SecurityGroupsPerInterfaceLimitExceeded", set(six...))
		f.refused("InvalidParameterCombination", set())
		f.refused("InvalidGroup.NotFound", set(six[1], "sg-0"))
		f.refused("InvalidGroup.NotFound", set(six[1], elsewhere))
		f.want("InvalidNetworkInterfaceID.NotFound", f.SetGroups(t.Context(), "eni-0", six[1]))

		f.want(ok, set(six[1])())
		want := []types.GroupIdentifier{{GroupId: &six[1], GroupName: new("g1")}}
		equal(t, want, f.nic(vm.NIC.ID).Groups)
		equal(t, want, f.instance(vm.ID).SecurityGroups)
		equal(t, want, f.instance(vm.ID).NetworkInterfaces[0].Groups)

		f.sim.SetQuotas(awssim.Quotas{GroupsPerInterface: 6})
		f.want(ok, set(six...)())
	})
}

func TestAddresses(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		n := must(f.CreateNetwork(t.Context(), awsestate.NetworkSpec{CIDR: cidr("10.1.0.0/28")}))
		launchAt := func(a string) (awsestate.VM, error) {
			return f.Launch(t.Context(), n, awsestate.VMSpec{Address: netip.MustParseAddr(a)})
		}
		vm := must(launchAt("10.1.0.4"))
		f.want("InvalidIPAddress.InUse", errOf(launchAt("10.1.0.4")))
		for _, a := range []string{"10.1.0.3", "10.1.0.15", "10.2.0.5"} {
			f.want("InvalidParameterValue", errOf(launchAt(a)))
		}
		f.refused("InsufficientFreeAddressesInSubnet", func() error {
			return errOf(f.region.Launch(awssim.Fleet{Count: 11, Subnet: n.Subnet}))
		})
		must(f.region.Launch(awssim.Fleet{Count: 10, Subnet: n.Subnet}))

		f.want(ok, f.Terminate(t.Context(), vm.ID))
		equal(t, vm.NIC.Address, must(f.Launch(t.Context(), n, awsestate.VMSpec{})).NIC.Address)
	})
}

func TestNetworkRefusals(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		subnet := func(block string) error {
			return errOf(f.EC2.CreateSubnet(t.Context(), &ec2.CreateSubnetInput{VpcId: &f.network.VPC, CidrBlock: &block}))
		}
		f.want("InvalidVpc.Range", errOf(f.CreateNetwork(t.Context(), awsestate.NetworkSpec{CIDR: cidr("10.0.0.0/8")})))
		f.want("InvalidSubnet.Range", subnet("10.9.0.0/24"))
		f.want("InvalidSubnet.Conflict", subnet("10.0.1.0/24"))
		f.want("InvalidParameterValue", errOf(f.EC2.CreateNetworkInterface(t.Context(),
			&ec2.CreateNetworkInterfaceInput{SubnetId: new(f.otherNetwork().Subnet), Ipv6AddressCount: aws.Int32(1)})))
		f.want("InvalidParameterCombination", errOf(f.EC2.RunInstances(t.Context(), &ec2.RunInstancesInput{
			ImageId: new("ami-1"), MinCount: aws.Int32(1), MaxCount: aws.Int32(1), SecurityGroupIds: []string{f.network.DefaultGroup},
			NetworkInterfaces: []types.InstanceNetworkInterfaceSpecification{{DeviceIndex: aws.Int32(0), SubnetId: &f.network.Subnet}},
		})))
	})
}

func TestAttachAndDetach(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		vm := f.newVM()
		extra := must(f.AddNIC(t.Context(), f.network, vm.ID, awsestate.NICSpec{}))
		attach := func(device int32) error {
			return errOf(f.EC2.AttachNetworkInterface(t.Context(), &ec2.AttachNetworkInterfaceInput{InstanceId: &vm.ID, NetworkInterfaceId: &extra.ID, DeviceIndex: &device}))
		}
		detach := func(attachment *string) error {
			return errOf(f.EC2.DetachNetworkInterface(t.Context(), &ec2.DetachNetworkInterfaceInput{AttachmentId: attachment}))
		}
		equal(t, 2, len(f.instance(vm.ID).NetworkInterfaces))
		f.want("InvalidNetworkInterface.InUse", attach(2))
		f.want("OperationNotPermitted", detach(f.nic(vm.NIC.ID).Attachment.AttachmentId))

		attachment := f.nic(extra.ID).Attachment.AttachmentId
		f.want(ok, detach(attachment))
		f.want("InvalidAttachmentID.NotFound", detach(attachment))
		equal(t, 1, len(f.instance(vm.ID).NetworkInterfaces))
		f.want("InvalidParameterValue", attach(0))

		f.want(ok, f.Terminate(t.Context(), vm.ID))
		f.want("IncorrectState", attach(1))
	})
}

func TestTerminatedInstanceLingers(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		vm := f.newVM()
		extra := must(f.AddNIC(t.Context(), f.network, vm.ID, awsestate.NICSpec{}))
		f.want(ok, f.Terminate(t.Context(), vm.ID))

		time.Sleep(59 * time.Minute)
		i := f.instance(vm.ID)
		if i.State.Name != types.InstanceStateNameTerminated || len(i.NetworkInterfaces) > 0 || i.PrivateIpAddress != nil || i.VpcId != nil {
			t.Errorf("want a terminated instance with no network, got %+v", i)
		}
		f.want("InvalidNetworkInterfaceID.NotFound", f.SetGroups(t.Context(), vm.NIC.ID, f.network.DefaultGroup))
		equal(t, types.NetworkInterfaceStatusAvailable, f.nic(extra.ID).Status)

		time.Sleep(time.Minute)
		equal(t, nil, must(f.EC2.DescribeInstances(t.Context(), nil)).Reservations)
		f.want("InvalidInstanceID.NotFound", f.Terminate(t.Context(), vm.ID))
	})
}

func TestClientTokenLaunchesOnce(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		in := &ec2.RunInstancesInput{ImageId: new("ami-1"), MinCount: aws.Int32(3), MaxCount: aws.Int32(3), SubnetId: &f.network.Subnet, ClientToken: new("t")}
		first, second := must(f.EC2.RunInstances(t.Context(), in)), must(f.EC2.RunInstances(t.Context(), in))
		equal(t, first.ReservationId, second.ReservationId)
		equal(t, 3, len(f.region.State().Interfaces))
	})
}

func TestUnmodelledRequestsAreRefused(t *testing.T) {
	bubble(t, func(t *testing.T, f *fixture) {
		f.want("InvalidAction", errOf(f.EC2.DescribeVolumes(t.Context(), nil)))
		f.refused("UnknownParameter", func() error {
			return errOf(f.EC2.RunInstances(t.Context(), &ec2.RunInstancesInput{
				ImageId: new("ami-1"), MinCount: aws.Int32(1), MaxCount: aws.Int32(1), SubnetId: &f.network.Subnet, KeyName: new("k"),
			}))
		})
	})
}

package awssim

import (
	"cmp"
	"slices"
	"time"
)

const defaultInstanceType = "m1.small"

// A Fleet describes instances with one interface each, which has an IPv6
// address too if the subnet has a block for them.
type Fleet struct {
	Count  int
	Subnet string
	Groups []string // The VPC's default group if empty.
	// Tags, if set, gives the tags of the nth instance, counting from 0. It may
	// return keys that start with "aws:", and must not call the simulator.
	Tags func(n int) map[string]string
}

// Launch starts a fleet in one write, and returns its instance IDs in order.
func (r *Region) Launch(f Fleet) ([]string, error) {
	var ids []string
	err := r.update(func() error {
		s, err := subnets.find(r, f.Subnet)
		if err != nil {
			return err
		}
		primary := device{nicSpec: nicSpec{subnet: s.id, groups: f.Groups}, deleteOnTermination: true}
		if s.cidr6.IsValid() {
			primary.ipv6Count = 1
		}
		template := instance{reservation: r.sim.newID("r"), image: "ami-12345678", instanceType: defaultInstanceType}
		for n := range f.Count {
			if f.Tags != nil {
				if template.tags, err = r.withTags(nil, f.Tags(n)); err != nil {
					return err
				}
			}
			i, err := r.launch(template, []device{primary})
			if err != nil {
				return err
			}
			ids = append(ids, i.id)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return ids, nil
}

// A device asks for an interface at launch: an existing one, or a new one.
type device struct {
	index    int
	existing string
	nicSpec
	deleteOnTermination bool
}

// launch starts an instance like template. The devices are in order of index.
func (r *Region) launch(template instance, devices []device) (*instance, error) {
	i := &template
	i.id, i.launched = r.sim.newID("i"), time.Now()
	for _, dev := range devices {
		n, err := r.nicFor(dev)
		if err != nil {
			return nil, err
		}
		if err := r.attach(i, n, dev.index); err != nil {
			return nil, err
		}
		n.attachment.deleteOnTermination = dev.deleteOnTermination
		if dev.index == 0 {
			i.vpc, i.subnet, i.zone = n.vpc, n.subnet, n.zone
		}
	}
	return i, nil
}

func (r *Region) nicFor(dev device) (*nic, error) {
	if dev.existing == "" {
		return r.newNIC(dev.nicSpec)
	}
	n, err := nics.find(r, dev.existing)
	if err != nil {
		return nil, err
	}
	return new(*n), nil
}

func runInstances(q *request) (reply, error) {
	r := q.region
	count, err := parseCount(q)
	if err != nil {
		return nil, err
	}
	if q.text("ImageId") == "" {
		return nil, missing("ImageId")
	}
	t, err := q.tagSpecifications("instance", "network-interface")
	if err != nil {
		return nil, err
	}
	devices, err := parseDevices(q, t["network-interface"])
	if err != nil {
		return nil, err
	}
	template := instance{
		reservation: r.sim.newID("r"), image: q.text("ImageId"),
		instanceType: cmp.Or(q.text("InstanceType"), defaultInstanceType), tags: t["instance"],
	}
	var machines []machine
	for range count {
		i, err := r.launch(template, devices)
		if err != nil {
			return nil, err
		}
		machines = append(machines, machine{i, r.nicsOf(i, latest)})
	}
	return func(d *document) { d.reservation(r, machines) }, nil
}

func parseCount(q *request) (int, error) {
	least, leastErr := q.number("MinCount", 0)
	most, mostErr := q.number("MaxCount", 0)
	if err := cmp.Or(leastErr, mostErr); err != nil {
		return 0, err
	}
	if least < 1 || most < least {
		return 0, invalid("MinCount must be from 1 to MaxCount")
	}
	return most, nil
}

func parseDevices(q *request, t tags) ([]device, error) {
	items := q.list("NetworkInterface")
	if len(items) == 0 {
		spec, err := parseNICSpec(q.params)
		spec.tags = t
		return []device{{nicSpec: spec, deleteOnTermination: true}}, err
	}
	if q.has("SubnetId") || q.has("SecurityGroupId") || q.has("PrivateIpAddress") {
		return nil, refuse("InvalidParameterCombination", "With network interfaces, the instance itself takes no subnet, group or address")
	}
	devices := make([]device, len(items))
	for n, item := range items {
		spec, specErr := parseNICSpec(item)
		index, indexErr := item.number("DeviceIndex", -1)
		if err := cmp.Or(specErr, indexErr); err != nil {
			return nil, err
		}
		spec.tags = t
		dev := device{index: index, existing: item.text("NetworkInterfaceId"), nicSpec: spec}
		dev.deleteOnTermination = item.flag("DeleteOnTermination") || dev.existing == "" && !item.has("DeleteOnTermination")
		devices[n] = dev
	}
	slices.SortFunc(devices, func(a, b device) int { return cmp.Compare(a.index, b.index) })
	if devices[0].index != 0 {
		return nil, invalid("Every interface needs a device index, and one of them index 0")
	}
	return devices, nil
}

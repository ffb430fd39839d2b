package awssim

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

const maxTaggedLoadBalancers = 20 // In one DescribeTags call.

var loadBalancerPager = pager{
	sizeParam: "PageSize", tokenParam: "Marker", least: 1, most: 400, absent: 400,
	badSize: "ValidationError", badToken: "ValidationError",
}

// A LoadBalancer describes an internal load balancer.
type LoadBalancer struct {
	Name    string
	Network bool     // Whether it is a network, not an application, load balancer.
	Subnets []string // It has an interface in each.
	// Groups defaults to the VPC's default group, but a network load balancer
	// may have none.
	Groups []string
	Tags   map[string]string
}

type loadBalancer struct {
	name, arn, dnsName string
	kind               string
	created            time.Time
	nics               []*nic // As they were made; only their tags can change.
	tags               tags
}

// AddLoadBalancer adds a load balancer with its requester-managed interfaces,
// and returns its ARN.
func (r *Region) AddLoadBalancer(spec LoadBalancer) (string, error) {
	lb := &loadBalancer{name: spec.Name, kind: "application", created: time.Now(), tags: maps.Clone(spec.Tags)}
	if spec.Network {
		lb.kind = "network"
	}
	err := r.update(func() error {
		if spec.Name == "" || len(spec.Subnets) == 0 {
			return refuse("ValidationError", "A load balancer needs a name and a subnet")
		}
		if r.loadBalancers.get(spec.Name, latest) != nil {
			return refuse("DuplicateLoadBalancerName", "The load balancer '%s' already exists", spec.Name)
		}
		id := r.sim.unique()
		path := fmt.Sprintf("%.3s/%s/%016x", lb.kind, lb.name, id)
		lb.arn = r.arn(serviceELB, "loadbalancer/"+path)
		lb.dnsName = fmt.Sprintf("%s-%016x.elb.%s.invalid", lb.name, id, r.name)
		for _, subnet := range spec.Subnets {
			n, err := r.newManagedNIC("amazon-elb", nicSpec{subnet: subnet, groups: spec.Groups, description: "ELB " + path})
			if err != nil {
				return err
			}
			if spec.Network {
				n.interfaceType = "network_load_balancer"
			}
			if spec.Network && len(spec.Groups) == 0 {
				n.groups = nil
			}
			r.nics.put(n.id, n)
			lb.nics = append(lb.nics, n)
		}
		r.loadBalancers.put(lb.name, lb)
		return nil
	})
	if err != nil {
		return "", err
	}
	return lb.arn, nil
}

// RemoveLoadBalancer deletes the load balancer of that name and its interfaces.
func (r *Region) RemoveLoadBalancer(name string) error {
	return r.update(func() error {
		lb := r.loadBalancers.get(name, latest)
		if lb == nil {
			return noSuchLoadBalancer(name)
		}
		for _, n := range lb.nics {
			r.deleteNIC(n)
		}
		r.loadBalancers.delete(name)
		return nil
	})
}

func noSuchLoadBalancer(id string) error {
	return refuse("LoadBalancerNotFound", "The load balancer '%s' does not exist", id)
}

// findLoadBalancers finds each of the given names or ARNs.
func (q *request) findLoadBalancers(ids []string) ([]*loadBalancer, error) {
	known := map[string]*loadBalancer{}
	for _, lb := range q.region.loadBalancers.all(q.view) {
		known[lb.name], known[lb.arn] = lb, lb
	}
	found := make([]*loadBalancer, len(ids))
	for i, id := range ids {
		if found[i] = known[id]; found[i] == nil {
			return nil, noSuchLoadBalancer(id)
		}
	}
	return found, nil
}

func describeLoadBalancers(q *request) (reply, error) {
	named, err := q.findLoadBalancers(slices.Concat(q.member("LoadBalancerArns").texts("member"), q.member("Names").texts("member")))
	if err != nil {
		return nil, err
	}
	page, next, err := paginate(q, loadBalancerPager, q.region.loadBalancers.all(q.view), func(lb *loadBalancer) bool {
		return len(named) == 0 || slices.Contains(named, lb)
	})
	return func(d *document) {
		list(d, "LoadBalancers", page, d.loadBalancer)
		d.optional("NextMarker", next)
	}, err
}

func (d *document) loadBalancer(lb *loadBalancer) {
	d.text("LoadBalancerArn", lb.arn)
	d.text("LoadBalancerName", lb.name)
	d.text("DNSName", lb.dnsName)
	d.text("Type", lb.kind)
	d.text("Scheme", "internal")
	d.text("IpAddressType", "ipv4")
	d.text("VpcId", lb.nics[0].vpc)
	d.time("CreatedTime", lb.created)
	d.element("State", func() { d.text("Code", "active") })
	list(d, "SecurityGroups", lb.nics[0].groupIDs(), d.chars)
	list(d, "AvailabilityZones", lb.nics, func(n *nic) {
		d.text("ZoneName", n.zone)
		d.text("SubnetId", n.subnet)
	})
}

func describeLoadBalancerTags(q *request) (reply, error) {
	arns := q.member("ResourceArns").texts("member")
	if len(arns) == 0 || len(arns) > maxTaggedLoadBalancers {
		return nil, refuse("ValidationError", "ResourceArns must hold from 1 to %d ARNs", maxTaggedLoadBalancers)
	}
	found, err := q.findLoadBalancers(arns)
	return func(d *document) {
		list(d, "TagDescriptions", found, func(lb *loadBalancer) {
			d.text("ResourceArn", lb.arn)
			d.tagList("Tags", d.item, lb.tags)
		})
	}, err
}

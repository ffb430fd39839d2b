package gcpsim

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Region and Zone are where resources go unless a test says otherwise.
const (
	Region = "us-central1"
	Zone   = "us-central1-a"
)

// AddNetwork makes a network with one subnetwork and no rules, and returns its
// link. The IPv6 range may be empty.
func (p *Project) AddNetwork(name, ipv4, ipv6 string) string {
	link := p.link("global/networks/" + name)
	p.edit(func(s *State) {
		s.Networks[name] = Network{Name: name, SelfLink: link, Order: "AFTER_CLASSIC_FIREWALL"}
		s.Subnetworks[name] = Subnetwork{Name: name, Network: link, Region: p.link("regions/" + Region), IPv4: ipv4, IPv6: ipv6}
	})
	return link
}

// SetPolicies replaces the firewall policies over a network, and their order.
func (p *Project) SetPolicies(network, order string, policies ...FirewallPolicy) {
	p.edit(func(s *State) {
		n := s.Networks[path.Base(network)]
		n.Order, n.Policies = order, policies
		s.Networks[n.Name] = n
	})
}

// NIC returns an interface in a network, given by its link. The first address
// of each family is its own, and any others are aliases.
func NIC(network string, addresses ...string) Interface {
	nic := Interface{Network: network}
	for _, text := range addresses {
		switch address := netip.MustParseAddr(text); {
		case address.Is4() && nic.IPv4 == "":
			nic.IPv4 = text
		case address.Is6() && nic.IPv6 == "":
			nic.IPv6 = text
		default:
			nic.Aliases = append(nic.Aliases, Alias{netip.PrefixFrom(address, address.BitLen()).String()})
		}
	}
	return nic
}

// AddInstance starts a VM, and returns it with its ID and defaults filled in.
// Its name must be unique in the project.
func (p *Project) AddInstance(vm Instance) Instance {
	vm.ID, vm.Zone, vm.Status = p.newID(), p.link("zones/"+cmp.Or(vm.Zone, Zone)), cmp.Or(vm.Status, "RUNNING")
	vm.Tags, vm.Labels, vm.Interfaces = tagsOf(vm.Tags.Items), maps.Clone(vm.Labels), slices.Clone(vm.Interfaces)
	for i := range vm.Interfaces {
		vm.Interfaces[i].Name = fmt.Sprintf("nic%d", i)
	}
	must(cmp.Or(checkNames("name", vm.Name), checkTags(vm.Tags.Items)))
	p.edit(func(s *State) {
		if _, taken := s.Instances[vm.Name]; taken {
			must(exists(vm.Name))
		}
		s.Instances[vm.Name] = vm
	})
	return vm
}

// EditInstance changes a VM, such as its labels, tags or status.
func (p *Project) EditInstance(name string, change func(*Instance)) {
	p.edit(func(s *State) {
		vm, ok := s.Instances[name]
		if !ok {
			must(notFound(name))
		}
		vm.Labels, vm.Tags.Items, vm.Interfaces = maps.Clone(vm.Labels), slices.Clone(vm.Tags.Items), slices.Clone(vm.Interfaces)
		change(&vm)
		must(checkTags(vm.Tags.Items))
		vm.Tags = tagsOf(vm.Tags.Items)
		s.Instances[name] = vm
	})
}

// DeleteInstance deletes a VM.
func (p *Project) DeleteInstance(name string) { p.edit(func(s *State) { delete(s.Instances, name) }) }

// PutFirewall makes or replaces a rule, with Google's defaults.
func (p *Project) PutFirewall(f Firewall) {
	p.edit(func(s *State) {
		must(p.admit(&f))
		s.Firewalls[f.Name] = f
	})
}

// DeleteFirewall deletes a rule.
func (p *Project) DeleteFirewall(name string) { p.edit(func(s *State) { delete(s.Firewalls, name) }) }

// AddForwardingRule makes a load balancer.
func (p *Project) AddForwardingRule(rule ForwardingRule) {
	if rule.ID = p.newID(); rule.Region != "" {
		rule.Region = p.link("regions/" + rule.Region)
	}
	p.edit(func(s *State) { s.ForwardingRules[rule.Name] = rule })
}

// AddDatabase makes a Cloud SQL instance with a public address, and with a
// private one too unless that and the network are empty.
func (p *Project) AddDatabase(name, network, private string, labels map[string]string) {
	db := Database{Name: name, Region: Region, State: "RUNNABLE", Addresses: []DatabaseAddress{{"PRIMARY", "203.0.113.99"}}}
	db.Settings.Labels, db.Settings.IP.Network = labels, strings.TrimPrefix(network, linkPrefix)
	if private != "" {
		db.Addresses = append(db.Addresses, DatabaseAddress{"PRIVATE", private})
	}
	p.edit(func(s *State) { s.Databases[name] = db })
}

func (p *Project) newID() string {
	p.sim.mu.Lock()
	defer p.sim.mu.Unlock()
	return strconv.FormatUint(p.sim.unique(), 10)
}

func must(err *apiError) {
	if err != nil {
		panic("gcpsim: " + err.Message)
	}
}

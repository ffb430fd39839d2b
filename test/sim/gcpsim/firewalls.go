package gcpsim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	label          = regexp.MustCompile(`^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$`)
	namedProtocols = []string{"all", "tcp", "udp", "icmp", "esp", "ah", "ipip", "sctp"}
)

func insertFirewall(q *request) (*work, *apiError) {
	var f Firewall
	p := q.project
	if refusal := cmp.Or(decode(q.call.Body, &f), p.admit(&f)); refusal != nil {
		return nil, refusal
	}
	if _, taken := p.state.Firewalls[f.Name]; taken {
		return nil, exists(f.Name)
	}
	return &work{"firewalls/" + f.Name, func() *operationError {
		if limit := p.sim.settings.Firewalls; len(p.state.Firewalls) >= limit {
			return &operationError{"QUOTA_EXCEEDED", fmt.Sprintf("Quota 'FIREWALLS' exceeded.  Limit: %d.0 globally.", limit)}
		}
		p.state.Firewalls[f.Name] = f
		return nil
	}}, nil
}

// patchFirewall is a JSON merge patch: a field that is left out stays as it is.
func patchFirewall(q *request) (*work, *apiError) {
	p := q.project
	old, ok := p.state.Firewalls[q.call.Resource]
	if !ok {
		return nil, notFound(q.call.Resource)
	}
	var fields, patch map[string]json.RawMessage
	if refusal := cmp.Or(decode(encode(old), &fields), decode(q.call.Body, &patch)); refusal != nil {
		return nil, refusal
	}
	maps.Copy(fields, patch)
	var f Firewall
	switch refusal := cmp.Or(decode(encode(fields), &f), p.admit(&f)); {
	case refusal != nil:
		return nil, refusal
	case f.Name != old.Name || f.Network != old.Network || f.Direction != old.Direction || (len(f.Denied) == 0) != (len(old.Denied) == 0):
		return nil, invalid("name", "The name, network, direction and action of a rule cannot be changed.")
	}
	return p.replace(f.Name, func() { p.state.Firewalls[f.Name] = f }), nil
}

func deleteFirewall(q *request) (*work, *apiError) {
	p, name := q.project, q.call.Resource
	if _, ok := p.state.Firewalls[name]; !ok {
		return nil, notFound(name)
	}
	return p.replace(name, func() { delete(p.state.Firewalls, name) }), nil
}

// replace returns work on a rule that must still exist when its turn comes.
func (p *Project) replace(name string, do func()) *work {
	return &work{"firewalls/" + name, func() *operationError {
		if _, ok := p.state.Firewalls[name]; !ok {
			return vanished(name)
		}
		do()
		return nil
	}}
}

// admit fills in a rule's defaults and checks it.
func (p *Project) admit(f *Firewall) *apiError {
	f.Direction, f.Priority = cmp.Or(f.Direction, "INGRESS"), cmp.Or(f.Priority, new(1000))
	network, ok := p.state.Networks[path.Base(cmp.Or(f.Network, "default"))]
	if !ok || f.Network != "" && (!strings.Contains(f.Network, "global/networks/") || !strings.HasSuffix(network.SelfLink, f.Network)) {
		return notFound(f.Network)
	}
	f.Network = network.SelfLink

	namedSources := len(f.SourceTags)+len(f.SourceServiceAccounts) > 0
	switch {
	case f.Direction == "INGRESS" && len(f.SourceRanges) == 0 && !namedSources:
		f.SourceRanges = []string{"0.0.0.0/0"}
	case f.Direction == "EGRESS" && len(f.DestinationRanges) == 0:
		f.DestinationRanges = []string{"0.0.0.0/0"}
	}

	switch {
	case f.Direction != "INGRESS" && f.Direction != "EGRESS":
		return invalid("direction", "%q.", f.Direction)
	case *f.Priority < 0 || *f.Priority > 65535:
		return invalid("priority", "Must be between 0 and 65535.")
	case len(f.Description) > 2048:
		return invalid("description", "Must be at most 2048 characters.")
	case (len(f.Allowed) == 0) == (len(f.Denied) == 0):
		return invalid("allowed", "Exactly one of allowed and denied must be specified.")
	case f.Direction == "EGRESS" && namedSources:
		return invalid("sourceTags", "Not allowed for the egress direction.")
	case len(f.SourceTags)+len(f.TargetTags) > 0 && len(f.SourceServiceAccounts)+len(f.TargetServiceAccounts) > 0:
		return invalid("targetTags", "Tags and service accounts cannot be mixed.")
	case len(f.TargetTags) > 70 || len(f.SourceTags) > 30 || len(f.SourceRanges) > 5000 || len(f.DestinationRanges) > 5000:
		return invalid("sourceRanges", "Too many tags or ranges.")
	}
	return cmp.Or(
		checkNames("name", f.Name), checkNames("targetTags", f.TargetTags...), checkNames("sourceTags", f.SourceTags...),
		checkRanges(slices.Concat(f.SourceRanges, f.DestinationRanges)), checkServices(slices.Concat(f.Allowed, f.Denied)),
	)
}

func checkNames(field string, names ...string) *apiError {
	for _, name := range names {
		if !label.MatchString(name) {
			return invalid(field, "%q. Must be a match of regex '%s'", name, label)
		}
	}
	return nil
}

func checkRanges(ranges []string) *apiError {
	families := map[bool]bool{}
	for _, text := range ranges {
		address, err := netip.ParseAddr(text)
		if prefix, prefixErr := netip.ParsePrefix(text); prefixErr == nil {
			address = prefix.Addr()
		} else if err != nil {
			return invalid("sourceRanges", "%q. Must be a CIDR address range.", text)
		}
		families[address.Is4()] = true
	}
	if len(families) > 1 {
		return invalid("sourceRanges", "IPv4 and IPv6 cannot be mixed in one rule.")
	}
	return nil
}

func checkServices(services []Service) *apiError {
	for _, s := range services {
		if _, err := strconv.ParseUint(s.Protocol, 10, 8); err != nil && !slices.Contains(namedProtocols, s.Protocol) {
			return invalid("allowed.IPProtocol", "%q.", s.Protocol)
		}
		if s.Protocol == "all" && len(services) > 1 {
			return invalid("allowed", "No other protocol may go with all.")
		}
		if len(s.Ports) > 0 && !slices.Contains([]string{"tcp", "udp", "6", "17"}, s.Protocol) {
			return invalid("allowed.ports", "Ports apply only to TCP and UDP.")
		}
		for _, ports := range s.Ports {
			first, last, isRange := strings.Cut(ports, "-")
			if !isRange {
				last = first
			}
			from, fromErr := strconv.ParseUint(first, 10, 16)
			to, toErr := strconv.ParseUint(last, 10, 16)
			if fromErr != nil || toErr != nil || from > to {
				return invalid("allowed.ports", "%q.", ports)
			}
		}
	}
	return nil
}

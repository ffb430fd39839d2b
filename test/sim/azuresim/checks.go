package azuresim

import (
	"fmt"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	validName   = regexp.MustCompile(`^[a-zA-Z0-9]([\w.-]{0,78}\w)?$`)
	serviceTags = []string{"*", "virtualnetwork", "azureloadbalancer", "internet", "storage", "sql", "azurecloud"}
	protocols   = []string{"*", "tcp", "udp", "icmp", "esp", "ah"}
)

func invalid(code, format string, args ...any) *Error {
	return refuse(http.StatusBadRequest, code, format, args...)
}

func checkTags(tags map[string]string) *Error {
	if len(tags) > 50 {
		return invalid("InvalidTagCount", "A resource holds at most 50 tags.")
	}
	seen := map[string]bool{}
	for name, value := range tags {
		switch {
		case name == "" || len(name) > 512 || strings.ContainsAny(name, `<>%&\?/`):
			return invalid("InvalidTagNameCharacters", "The tag name %q is not valid.", name)
		case len(value) > 256:
			return invalid("InvalidTagValueLength", "The value of tag %q is too long.", name)
		case seen[key(name)]:
			return invalid("DuplicateTagName", "Tag %q is given twice.", name)
		}
		seen[key(name)] = true
	}
	return nil
}

func (s *Subscription) checkGroup(g Group) *Error {
	limits, old := s.sim.settings, s.groups.get(g.ID)
	neighbours := 0
	for _, other := range s.groups.rows {
		if other != old && other.value.Location == g.Location {
			neighbours++
		}
	}
	switch {
	case !validName.MatchString(nameOf(g.ID)):
		return invalid("InvalidResourceName", "The name %q is not valid.", nameOf(g.ID))
	case g.Location == "":
		return invalid("LocationRequired", "The location is missing.")
	case old != nil && old.value.Location != g.Location:
		return refuse(http.StatusConflict, "InvalidResourceLocation", "%s exists in %s.", g.ID, old.value.Location)
	case old == nil && neighbours >= limits.GroupsPerRegion:
		return invalid("NetworkSecurityGroupCountLimitReached", "The region holds %d groups.", neighbours)
	case len(g.Rules) > limits.RulesPerGroup:
		return invalid("SecurityRuleCountLimitReached", "%s has %d rules.", g.ID, len(g.Rules))
	}

	names, priorities := map[string]bool{}, map[string]bool{}
	var sources, destinations int
	for _, r := range g.Rules {
		if err := checkRule(r); err != nil {
			return err
		}
		place := fmt.Sprint(key(r.Direction), r.Priority)
		if names[key(r.Name)] {
			return invalid("DuplicateResourceName", "Two rules are named %s.", r.Name)
		}
		if priorities[place] {
			return invalid("SecurityRuleConflict", "Rule %s has the priority and direction of another.", r.Name)
		}
		names[key(r.Name)], priorities[place] = true, true
		sources, destinations = sources+len(r.Sources), destinations+len(r.Destinations)
	}
	if max(sources, destinations) > limits.AddressesPerGroup {
		return invalid("SecurityRuleAddressPrefixCountLimitReached", "%s has %d sources and %d destinations.", g.ID, sources, destinations)
	}
	return checkTags(g.Tags)
}

func checkRule(r Rule) *Error {
	switch {
	case !validName.MatchString(r.Name):
		return invalid("InvalidResourceName", "The name %q is not valid.", r.Name)
	case len(r.Description) > 140:
		return invalid("SecurityRuleDescriptionTooLong", "Rule %s has a description of over 140 characters.", r.Name)
	case r.Priority < 100 || r.Priority > 4096:
		return invalid("SecurityRuleInvalidPriority", "Rule %s has priority %d.", r.Name, r.Priority)
	case r.Direction != Inbound && r.Direction != Outbound:
		return invalid("SecurityRuleInvalidDirection", "Rule %s has direction %q.", r.Name, r.Direction)
	case r.Access != Allow && r.Access != Deny:
		return invalid("SecurityRuleInvalidAccessType", "Rule %s has access %q.", r.Name, r.Access)
	case !slices.Contains(protocols, key(r.Protocol)):
		return invalid("SecurityRuleInvalidProtocol", "Rule %s has protocol %q.", r.Name, r.Protocol)
	case key(r.Protocol) == "icmp" && !slices.Equal(r.Ports, []string{"*"}):
		return invalid("SecurityRuleInvalidPortRange", "Rule %s gives ICMP a port.", r.Name)
	}
	families := map[bool]bool{}
	for _, err := range []*Error{
		checkSide(r.Name, r.Sources, r.SourceGroups, families), checkSide(r.Name, r.Destinations, r.DestinationGroups, families),
		checkPorts(r.Name, r.SourcePorts), checkPorts(r.Name, r.Ports),
	} {
		if err != nil {
			return err
		}
	}
	if len(families) > 1 {
		return invalid("ResourceCannotContainAddressPrefixesFromDifferentAddressFamilies", "Rule %s mixes IPv4 and IPv6.", r.Name)
	}
	return nil
}

// checkSide checks one side of a rule, and notes the address families in it.
func checkSide(rule string, addresses, groups []string, families map[bool]bool) *Error {
	if (len(addresses) == 0) == (len(groups) == 0) {
		return invalid("SecurityRuleParametersMissing", "Each side of rule %s needs either addresses or application security groups.", rule)
	}
	if len(addresses) == 1 && isServiceTag(addresses[0]) {
		return nil
	}
	var prefixes []netip.Prefix
	for _, text := range addresses {
		prefix, err := netip.ParsePrefix(text)
		if address, addressErr := netip.ParseAddr(text); addressErr == nil {
			prefix, err = address.Prefix(address.BitLen())
		}
		if err != nil || prefix != prefix.Masked() {
			return invalid("SecurityRuleInvalidAddressPrefix", "Rule %s has the address prefix %q.", rule, text)
		}
		prefixes, families[prefix.Addr().Is4()] = append(prefixes, prefix), true
	}
	slices.SortFunc(prefixes, func(a, b netip.Prefix) int { return a.Addr().Compare(b.Addr()) })
	for i := 1; i < len(prefixes); i++ {
		if prefixes[i-1].Overlaps(prefixes[i]) {
			return invalid("OverlappingSubnetsNotPermittedInSecurityRule", "Rule %s has both %s and %s.", rule, prefixes[i-1], prefixes[i])
		}
	}
	return nil
}

func isServiceTag(text string) bool { return slices.Contains(serviceTags, key(text)) }

func checkPorts(rule string, ports []string) *Error {
	if len(ports) == 0 {
		return invalid("SecurityRuleParametersMissing", "Rule %s lacks ports.", rule)
	}
	if slices.Equal(ports, []string{"*"}) {
		return nil
	}
	var ranges [][2]uint64
	for _, text := range ports {
		first, last, isRange := strings.Cut(text, "-")
		if !isRange {
			last = first
		}
		from, fromErr := strconv.ParseUint(first, 10, 16)
		to, toErr := strconv.ParseUint(last, 10, 16)
		if fromErr != nil || toErr != nil || from > to {
			return invalid("SecurityRuleInvalidPortRange", "Rule %s has the port range %q.", rule, text)
		}
		if slices.ContainsFunc(ranges, func(r [2]uint64) bool { return from <= r[1] && r[0] <= to }) {
			return invalid("SecurityRuleContainsOverlappingPortRanges", "Rule %s has %s twice.", rule, text)
		}
		ranges = append(ranges, [2]uint64{from, to})
	}
	return nil
}

func (s *Subscription) checkNIC(nic NIC) *Error {
	if len(nic.Configurations) == 0 {
		return invalid("NetworkInterfaceMustHaveAtLeastOneIpConfiguration", "%s has no IP configuration.", nic.ID)
	}
	for _, c := range nic.Configurations {
		if s.networks.get(parentOf(c.Subnet)) == nil {
			return invalid("InvalidResourceReference", "Subnet %q of %s was not found.", c.Subnet, nic.ID)
		}
	}
	if err := s.checkReference(nic.Group, nic.Location); err != nil {
		return err
	}
	return checkTags(nic.Tags)
}

// checkReference checks that a group, if one is named, can be used in a region.
func (s *Subscription) checkReference(group, location string) *Error {
	if g := s.groups.get(group); group != "" && (g == nil || g.value.Location != location) {
		return invalid("InvalidResourceReference", "%s was not found in %s.", group, location)
	}
	return nil
}

func (s *Subscription) checkUnused(group string) *Error {
	used := false
	for _, nic := range s.nics.rows {
		used = used || key(nic.value.Group) == key(group)
	}
	for _, other := range s.sim.settings.ScaleSetNICs {
		used = used || key(other) == key(group)
	}
	for _, network := range s.networks.rows {
		used = used || slices.ContainsFunc(network.value.Subnets, func(subnet Subnet) bool { return key(subnet.Group) == key(group) })
	}
	if used {
		return invalid("InUseNetworkSecurityGroupCannotBeDeleted", "%s is in use.", group)
	}
	return nil
}

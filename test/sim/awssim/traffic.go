package awssim

import (
	"fmt"
	"strconv"
	"strings"
)

// traffic is a rule's protocol and ports, in the form that EC2 stores.
type traffic struct {
	protocol string
	from, to int32 // Ports, or an ICMP type and code. Zero unless hasPorts.
}

var allTraffic = traffic{protocol: "-1"}

func (t traffic) isICMP() bool { return t.protocol == "icmp" || t.protocol == "icmpv6" }

func (t traffic) hasPorts() bool { return t.protocol == "tcp" || t.protocol == "udp" || t.isICMP() }

func (t traffic) String() string {
	if !t.hasPorts() {
		return "protocol: " + t.protocol
	}
	return fmt.Sprintf("%s, from port: %d, to port: %d", strings.ToUpper(t.protocol), t.from, t.to)
}

func parseProtocol(given string) (string, error) {
	switch strings.ToLower(given) {
	case "":
		return "", missing("IpProtocol")
	case "-1", "all":
		return "-1", nil
	case "1", "icmp":
		return "icmp", nil
	case "6", "tcp":
		return "tcp", nil
	case "17", "udp":
		return "udp", nil
	case "58", "icmpv6":
		return "icmpv6", nil
	}
	if _, err := strconv.ParseUint(given, 10, 8); err != nil {
		return "", invalid("Invalid value '%s' for IP protocol. Unknown protocol.", given)
	}
	return given, nil
}

func parseTraffic(p *params) (traffic, error) {
	protocol, err := parseProtocol(p.text("IpProtocol"))
	if err != nil {
		return traffic{}, err
	}
	t := traffic{protocol: protocol}
	hasFrom, hasTo := p.has("FromPort"), p.has("ToPort")
	switch {
	case !t.hasPorts():
		return t, nil // Any ports are dropped, so the rule opens all of them.
	case protocol == "icmpv6" && !hasFrom && !hasTo:
		return traffic{protocol, -1, -1}, nil
	}
	from, fromErr := strconv.ParseInt(p.text("FromPort"), 10, 32)
	to, toErr := strconv.ParseInt(p.text("ToPort"), 10, 32)
	if fromErr != nil || toErr != nil {
		return traffic{}, invalid("A rule for %s needs both FromPort and ToPort", protocol)
	}
	t.from, t.to = int32(from), int32(to)
	return t, t.checkPorts()
}

func (t traffic) checkPorts() error {
	switch {
	case !t.isICMP():
		if t.from < 0 || t.from > t.to || t.to > 65535 {
			return invalid("%d-%d is not a range of ports", t.from, t.to)
		}
	case min(t.from, t.to) < -1 || max(t.from, t.to) > 255:
		return invalid("An ICMP type or code must be from -1 to 255")
	case t.from == -1 && t.to != -1:
		return invalid("A rule for all ICMP types must be for all codes")
	}
	return nil
}

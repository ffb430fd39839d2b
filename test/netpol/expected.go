package netpol

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go4.org/netipx"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/utils/ptr"
)

const maxPort = 65535

var protocols = []corev1.Protocol{corev1.ProtocolTCP, corev1.ProtocolUDP, corev1.ProtocolSCTP}

// An allowance is one range of ports from a line of expected.txt.
type allowance struct {
	from, to party
	ports    portRange
}

// A party is a workload, or else a range of external addresses.
type party struct {
	workload  *Workload
	addresses netipx.IPRange
}

type portRange struct {
	protocol    corev1.Protocol
	first, last int
}

func (r portRange) whole() bool { return r.first == 1 && r.last == maxPort }

func rangeOf(p networkingv1.NetworkPolicyPort) portRange {
	r := portRange{ptr.Deref(p.Protocol, corev1.ProtocolTCP), 1, maxPort}
	if p.Port != nil {
		r.first, r.last = int(p.Port.IntVal), int(ptr.Deref(p.EndPort, p.Port.IntVal))
	}
	return r
}

func (c *Case) readExpected(text string) error {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		if err := c.readLine(line); err != nil {
			return fmt.Errorf("expected.txt: %q: %w", line, err)
		}
	}
	return nil
}

func (c *Case) readLine(line string) error {
	pair, connections, hasConnections := strings.Cut(line, " : ")
	source, destination, hasPair := strings.Cut(pair, " => ")
	if !hasConnections || !hasPair {
		return errors.New("want <source> => <destination> : <connections>")
	}
	from, fromErr := c.parseParty(source)
	to, toErr := c.parseParty(destination)
	ranges, portsErr := parseConnections(connections)
	for _, ports := range ranges {
		c.allowed = append(c.allowed, allowance{from, to, ports})
	}
	return errors.Join(fromErr, toErr, portsErr)
}

func (c *Case) parseParty(text string) (p party, err error) {
	if addresses, external := strings.CutSuffix(text, "[External]"); external {
		p.addresses, err = netipx.ParseIPRange(addresses)
	} else if p.workload = c.workload(text); p.workload == nil {
		err = fmt.Errorf("there is no workload %s", text)
	}
	return p, err
}

func parseConnections(text string) (ranges []portRange, err error) {
	if text == "All Connections" {
		for _, protocol := range protocols {
			ranges = append(ranges, portRange{protocol, 1, maxPort})
		}
		return ranges, nil
	}
	var r portRange // An item with no protocol continues the one before it.
	for item := range strings.SplitSeq(text, ",") {
		if protocol, ports, named := strings.Cut(item, " "); named {
			r.protocol, item = corev1.Protocol(protocol), ports
		}
		first, last, isRange := strings.Cut(item, "-")
		if !isRange {
			last = first
		}
		var firstErr, lastErr error
		r.first, firstErr = strconv.Atoi(first)
		r.last, lastErr = strconv.Atoi(last)
		if firstErr != nil || lastErr != nil || !slices.Contains(protocols, r.protocol) {
			return nil, fmt.Errorf("%q is not a list of protocols and ports", text)
		}
		ranges = append(ranges, r)
	}
	return ranges, nil
}

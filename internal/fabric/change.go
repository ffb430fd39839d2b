package fabric

import (
	"fmt"
	"slices"
	"strings"
)

// An Op is a kind of write.
type Op int

// The kinds of write.
const (
	MarkNetwork Op = iota
	MarkBundle
	MarkAttachment
	CreateNetwork
	CreateBundle
	AddPort
	AddVLAN
	RemoveVLAN
	RemovePort
	DeleteBundle
	DeleteNetwork
)

// A Change is one write. It has the fields that its Op calls for, and an object
// that is made or marked is given as it will be.
type Change struct {
	Op         Op
	Network    Object
	Bundle     Bundle
	Attachment Attachment
	Port       Port
	// SetsPorts makes AddVLAN also give the bundle exactly Bundle.Ports. It is
	// set only for a bundle on which nobody else has a VLAN.
	SetsPorts bool
}

func (c Change) String() string {
	var ports []string
	for _, p := range c.Bundle.Ports {
		ports = append(ports, p.String())
	}
	bundle := fmt.Sprintf("%s (%s)", c.Bundle.Name, strings.Join(ports, ", "))
	switch c.Op {
	case MarkNetwork:
		return "adopt network " + c.Network.Name
	case MarkBundle:
		return "adopt bundle " + bundle
	case MarkAttachment:
		return fmt.Sprintf("adopt VLAN %d as %s", c.Attachment.VLAN, c.Attachment.Name)
	case CreateNetwork:
		return "create network " + c.Network.Name
	case CreateBundle:
		return "create bundle " + c.Bundle.Name
	case AddPort:
		return fmt.Sprintf("add port %s to %s", c.Port, c.Bundle.Name)
	case AddVLAN:
		return fmt.Sprintf("add VLAN %d to %s", c.Attachment.VLAN, bundle)
	case RemoveVLAN:
		if c.Bundle.UUID == "" {
			return fmt.Sprintf("delete %s, which is on no port", c.Attachment.Name)
		}
		return fmt.Sprintf("remove VLAN %d from %s", c.Attachment.VLAN, bundle)
	case RemovePort:
		return fmt.Sprintf("remove port %s from %s", c.Port, c.Bundle.Name)
	case DeleteBundle:
		return "delete bundle " + c.Bundle.Name
	default:
		return "delete network " + c.Network.Name
	}
}

// apply makes a change to a state.
func (s *State) apply(c Change) {
	b, onBundle := s.Bundles[c.Bundle.UUID]
	attachments := &s.Loose
	if onBundle {
		attachments = &b.Attachments
	}
	same := func(a Attachment) bool { return a.UUID == c.Attachment.UUID }

	switch c.Op {
	case MarkNetwork, CreateNetwork:
		s.Networks[c.Network.UUID] = c.Network
	case DeleteNetwork:
		delete(s.Networks, c.Network.UUID)
	case MarkBundle, CreateBundle:
		b.Object, onBundle = c.Bundle.Object, true
	case DeleteBundle:
		delete(s.Bundles, b.UUID)
		return
	case AddPort:
		b.Ports = append(slices.Clip(b.Ports), c.Port)
	case RemovePort:
		b.Ports = without(b.Ports, func(p Port) bool { return p == c.Port })
	case MarkAttachment, AddVLAN:
		*attachments = append(without(*attachments, same), c.Attachment)
		if c.SetsPorts {
			b.Ports = c.Bundle.Ports
		}
	case RemoveVLAN:
		*attachments = without(*attachments, same)
	}
	if onBundle {
		s.Bundles[b.UUID] = b
	}
}

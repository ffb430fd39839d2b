// Package fabric keeps VLANs on the switch ports of a fabric. demand.go works
// out which VLANs each host needs, plan.go what must change for that, and
// writer.go makes the changes. Only the writer makes calls, and all that it must
// not forget is in the fabric, so it can be stopped at any call.
package fabric

import (
	"context"
	"maps"
	"slices"
)

// An API is the manager of one fabric. Each of its errors is a *cloud.Error.
type API interface {
	// Read returns everything or an error, never a part.
	Read(ctx context.Context) (*State, error)

	// ReadBundles returns, by UUID, those of some bundles that exist. Of their
	// attachments it gives only the UUIDs.
	ReadBundles(ctx context.Context, uuids []string) (map[string]Bundle, error)

	// Apply makes one change. Success does not prove that all of it took effect.
	// A Refused error is about this change alone; any other is about the API.
	Apply(ctx context.Context, change Change) error
}

// A State is a fabric as it was read, plus the changes applied since.
type State struct {
	Name string
	// Unique says that a VLAN and a network must pair off across the whole
	// fabric, as they must in the enterprise style.
	Unique bool
	// Cables are those that lead to the fabric, and Elsewhere holds the uplinks
	// that have cables to another.
	Cables    []Cable
	Elsewhere map[Uplink]bool

	// Bundles and Networks are by UUID, and include those of other fabrics.
	Bundles  map[string]Bundle
	Networks map[string]Object
	// Loose holds the attachments that are on no bundle.
	Loose []Attachment
}

// An Uplink is a host's part of a distributed switch, with all of its NICs.
type Uplink struct{ Host, Switch string }

// A Cable leads from one NIC of an uplink to a switch port.
type Cable struct {
	Uplink
	NIC  string
	Port Port
}

// A Port is a port of a physical switch.
type Port struct{ UUID, Switch, Name string }

func (p Port) String() string { return p.Switch + " " + p.Name }

// An Object is something in the fabric that has a maker.
type Object struct {
	UUID, Name string
	// Owner is the mark of the VLANSync that made or adopted it, if any did.
	Owner string
	// CVFM says that CVFM made it.
	CVFM bool
}

// A Bundle is ports that carry the same VLANs: a virtual port group. With more
// than one port it speaks LACP. Its slices are replaced, never changed.
type Bundle struct {
	Object
	Ports       []Port
	Attachments []Attachment
	// Outside says that it is in another fabric.
	Outside bool
	// Implicit says that the server made it, and derives its ports from each
	// write to its attachments.
	Implicit bool
}

// An Attachment is one VLAN on one bundle: a virtual machine interface.
type Attachment struct {
	Object
	VLAN   int
	Native bool
	// Network is the UUID of its broadcast domain.
	Network string
}

// carries reports whether a bundle has a VLAN, tagged, whoever put it there.
func (b Bundle) carries(vlan int) bool {
	return slices.ContainsFunc(b.Attachments, func(a Attachment) bool { return a.VLAN == vlan && !a.Native })
}

func (s *State) clone() *State {
	c := *s
	c.Bundles, c.Networks = maps.Clone(s.Bundles), maps.Clone(s.Networks)
	return &c
}

// bundles returns the fabric's own bundles, in a fixed order.
func (s *State) bundles() (bundles []Bundle) {
	for _, uuid := range slices.Sorted(maps.Keys(s.Bundles)) {
		if !s.Bundles[uuid].Outside {
			bundles = append(bundles, s.Bundles[uuid])
		}
	}
	return bundles
}

// objects returns every network, bundle and attachment.
func (s *State) objects() []Object {
	objects := slices.Collect(maps.Values(s.Networks))
	for _, b := range s.Bundles {
		objects = append(objects, b.Object)
	}
	for _, a := range s.attachments() {
		objects = append(objects, a.Object)
	}
	return objects
}

// attachments returns them all, wherever they are.
func (s *State) attachments() []Attachment {
	attachments := slices.Clone(s.Loose)
	for _, b := range s.Bundles {
		attachments = append(attachments, b.Attachments...)
	}
	return attachments
}

// byPort returns the bundle of each port that is in one.
func (s *State) byPort() map[Port]Bundle {
	bundles := map[Port]Bundle{}
	for _, b := range s.Bundles {
		for _, port := range b.Ports {
			bundles[port] = b
		}
	}
	return bundles
}

// without returns a copy of a list that lacks the items which pass a test.
func without[T any](list []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), test)
}

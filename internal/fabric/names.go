package fabric

import (
	"fmt"
	"strings"

	"github.com/google/uuid"
)

// Names and UUIDs follow CVFM's recipe, so that it can take over again. They are
// only a first choice: objects are found by their marks and references.

func uuidOf(seed string) string { return uuid.NewMD5(uuid.NameSpaceDNS, []byte(seed)).String() }

// clean replaces what the server refuses in a name.
var clean = strings.NewReplacer(":", "_", "<", "_", ">", "_", "&", "_", `"`, "_", "vpg-internal", "vpg_internal").Replace

func bundleName(c Cable, independent bool) string {
	if independent {
		return c.Host + "_" + c.Switch + "_" + c.NIC
	}
	return c.Host + "_" + c.Switch
}

// newObject returns an object of ours whose name and UUID nothing else has.
func (p *planner) newObject(name, seed string) Object {
	if p.taken == nil {
		p.taken = map[string]bool{}
		for _, o := range p.objects() {
			p.taken[o.Name], p.taken[o.UUID] = true, true
		}
	}
	o := Object{UUID: uuidOf(seed), Name: clean(name), Owner: p.Owner}
	for i := 2; p.taken[o.Name]; i++ {
		o.Name = fmt.Sprintf("%s-%d", clean(name), i)
	}
	for p.taken[o.UUID] {
		o.UUID = uuidOf(o.UUID)
	}
	p.taken[o.Name], p.taken[o.UUID] = true, true
	return o
}

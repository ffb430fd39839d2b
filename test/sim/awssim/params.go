package awssim

import (
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// params is a Query API request, or a part of one, as a tree: the form key
// Filter.1.Name is three levels deep. It remembers which values were read.
// A nil *params is an absent structure, and has no members.
type params struct {
	key     string // The whole form key, if this node has a value.
	value   string
	read    bool
	members map[string]*params
}

func parseParams(form url.Values) *params {
	root := &params{}
	for key := range form {
		p := root
		for name := range strings.SplitSeq(key, ".") {
			if p.members == nil {
				p.members = map[string]*params{}
			}
			if p.members[name] == nil {
				p.members[name] = &params{}
			}
			p = p.members[name]
		}
		p.key, p.value = key, form.Get(key)
	}
	return root
}

func (p *params) member(name string) *params {
	if p == nil || p.members[name] == nil {
		return nil
	}
	m := p.members[name]
	m.read = true
	return m
}

func (p *params) has(name string) bool { return p.member(name) != nil }

// ignore accepts parameters that make no difference to the simulator.
func (p *params) ignore(names ...string) {
	for _, name := range names {
		p.member(name)
	}
}

func (p *params) text(name string) string {
	if m := p.member(name); m != nil {
		return m.value
	}
	return ""
}

func (p *params) flag(name string) bool { return p.text(name) == "true" }

func (p *params) number(name string, absent int) (int, error) {
	if !p.has(name) {
		return absent, nil
	}
	n, err := strconv.Atoi(p.text(name))
	if err != nil {
		return 0, invalid("%s must be an integer, not %q", name, p.text(name))
	}
	return n, nil
}

// prefix parses a CIDR block of the given family, keeping its host bits.
func (p *params) prefix(name string, f family) (netip.Prefix, error) {
	cidr, err := netip.ParsePrefix(p.text(name))
	if err != nil || familyOf(cidr.Addr()) != f {
		return netip.Prefix{}, invalid("CIDR block %s is malformed", p.text(name))
	}
	return cidr, nil
}

func (p *params) address(name string, f family) (netip.Addr, error) {
	addr, err := netip.ParseAddr(p.text(name))
	if err != nil || familyOf(addr) != f {
		return netip.Addr{}, invalid("Address %s is malformed", p.text(name))
	}
	return addr, nil
}

// list returns name.1, name.2 and so on.
func (p *params) list(name string) []*params {
	var items []*params
	for list := p.member(name); ; {
		item := list.member(strconv.Itoa(len(items) + 1))
		if item == nil {
			return items
		}
		items = append(items, item)
	}
}

func (p *params) texts(name string) []string {
	var values []string
	for _, item := range p.list(name) {
		values = append(values, item.value)
	}
	return values
}

// refuseUnread fails if the request holds a value that nothing has read.
func (p *params) refuseUnread() error {
	if keys := p.unread(nil); len(keys) > 0 {
		return refuse("UnknownParameter", "The simulator does not model the parameter %s", slices.Min(keys))
	}
	return nil
}

func (p *params) unread(keys []string) []string {
	if p.key != "" && !p.read {
		keys = append(keys, p.key)
	}
	for _, m := range p.members {
		keys = m.unread(keys)
	}
	return keys
}

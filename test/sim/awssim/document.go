package awssim

import (
	"bytes"
	"encoding/xml"
	"math/rand/v2"
	"strconv"
	"time"
)

// A reply writes the body of a response. It runs outside the simulator's lock,
// so it may read records, which never change, but not tables.
type reply func(*document)

// done is the reply of an EC2 write that has nothing to report.
func done(d *document) { d.flag("return", true) }

// A document is an XML response in the making.
type document struct {
	buf   bytes.Buffer
	item  string     // What the service calls the elements of a list.
	order *rand.Rand // Shuffles lists.
}

func (d *document) element(name string, content func()) {
	d.tag("<", name)
	content()
	d.tag("</", name)
}

func (d *document) tag(opening, name string) {
	d.buf.WriteString(opening)
	d.buf.WriteString(name)
	d.buf.WriteByte('>')
}

func (d *document) chars(s string) {
	_ = xml.EscapeText(&d.buf, []byte(s)) // A bytes.Buffer takes every write.
}

func (d *document) text(name, value string) { d.element(name, func() { d.chars(value) }) }

// optional leaves the element out if value is empty.
func (d *document) optional(name, value string) {
	if value != "" {
		d.text(name, value)
	}
}

func (d *document) number(name string, n int) { d.text(name, strconv.Itoa(n)) }

func (d *document) flag(name string, b bool) { d.text(name, strconv.FormatBool(b)) }

func (d *document) time(name string, t time.Time) { d.text(name, t.UTC().Format(time.RFC3339)) }

// list writes items in random order, since AWS promises none.
func list[T any](d *document, name string, items []T, write func(T)) {
	listOf(d, name, d.item, items, write)
}

// listOf is list for RDS, which has a name for the elements of each list.
func listOf[T any](d *document, name, item string, items []T, write func(T)) {
	d.element(name, func() {
		for _, i := range d.order.Perm(len(items)) {
			d.element(item, func() { write(items[i]) })
		}
	})
}

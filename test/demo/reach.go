package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

// A survey asks a cloud who can reach whom.
type survey struct {
	sources, destinations []string
	ports                 []int
}

// A route is a source and a destination.
type route struct{ from, to string }

// reach holds the open TCP ports of each route that has any.
type reach map[route][]int

// everything returns the reach of a network that filters nothing.
func (s survey) everything() reach { return s.take(func(route, int) bool { return true }) }

// take tries every port on every route.
func (s survey) take(passes func(r route, port int) bool) reach {
	found := reach{}
	for _, from := range s.sources {
		for _, to := range s.destinations {
			for _, port := range s.ports {
				if r := (route{from, to}); from != to && passes(r, port) {
					found[r] = append(found[r], port)
				}
			}
		}
	}
	return found
}

// present prints what was found, and fails if that is not what was wanted.
func (s survey) present(found, want reach) error {
	var wrong []string
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintf(table, "\n  FROM \\ TO\t%s\n", strings.Join(s.destinations, "\t"))
	for _, from := range s.sources {
		row := []string{"  " + from}
		for _, to := range s.destinations {
			r := route{from, to}
			if from == to {
				row = append(row, "")
			} else {
				row = append(row, cmp.Or(list(found[r]), "-"))
			}
			if !slices.Equal(found[r], want[r]) {
				wrong = append(wrong, fmt.Sprintf("%s reaches %s on %v, not %v", from, to, found[r], want[r]))
			}
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	if len(wrong) > 0 {
		_ = table.Flush() // The mismatch is the error to tell.
		return fmt.Errorf("the cloud is not as expected: %s", strings.Join(wrong, "; "))
	}
	return table.Flush()
}

func list(ports []int) string {
	var words []string
	for _, port := range ports {
		words = append(words, strconv.Itoa(port))
	}
	return strings.Join(words, ",")
}

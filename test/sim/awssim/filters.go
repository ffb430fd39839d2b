package awssim

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

const (
	maxFilters      = 50
	maxFilterValues = 200 // In all of a call's filters together.
	maxFilterLength = 255
)

// A field gives the values of a record that a filter looks at.
type field[T any] func(*T) []string

func one(value string) []string { return []string{value} }

// present is for a field that some records lack, which not even * then matches.
func present(value string) []string {
	if value == "" {
		return nil
	}
	return one(value)
}

// parseFilters returns a test that a record passes if, for every filter, one of
// its values matches one of the filter's.
func (k kind[T]) parseFilters(filters []*params) (func(*T) bool, error) {
	if len(filters) > maxFilters {
		return nil, refuse("FilterLimitExceeded", "A call takes at most %d filters", maxFilters)
	}
	var tests []func(*T) bool
	total := 0
	for _, f := range filters {
		name, values := f.text("Name"), f.texts("Value")
		valuesOf := k.field(name)
		if valuesOf == nil {
			return nil, invalid("The filter '%s' is invalid", name)
		}
		if total += len(values); total > maxFilterValues {
			return nil, refuse("FilterLimitExceeded", "A call takes at most %d filter values", maxFilterValues)
		}
		if slices.ContainsFunc(values, func(v string) bool { return len(v) > maxFilterLength }) {
			return nil, refuse("FilterLimitExceeded", "A filter value has at most %d characters", maxFilterLength)
		}
		matches := anyOf(values)
		tests = append(tests, func(record *T) bool { return slices.ContainsFunc(valuesOf(record), matches) })
	}
	return func(record *T) bool {
		return !slices.ContainsFunc(tests, func(passes func(*T) bool) bool { return !passes(record) })
	}, nil
}

// field returns the field that a filter names, or nil.
func (k kind[T]) field(name string) field[T] {
	if k.tags == nil {
		return k.fields[name]
	}
	if name == "tag-key" {
		return func(record *T) []string { return slices.Collect(maps.Keys(*k.tags(record))) }
	}
	if key, ok := strings.CutPrefix(name, "tag:"); ok {
		return func(record *T) []string {
			if value, ok := (*k.tags(record))[key]; ok {
				return one(value)
			}
			return nil
		}
	}
	return k.fields[name]
}

func anyOf(patterns []string) func(string) bool {
	exact := map[string]bool{}
	var wild []*regexp.Regexp
	for _, p := range patterns {
		if strings.ContainsAny(p, `*?\`) {
			wild = append(wild, wildcard(p))
		} else {
			exact[p] = true
		}
	}
	return func(s string) bool {
		return exact[s] || slices.ContainsFunc(wild, func(re *regexp.Regexp) bool { return re.MatchString(s) })
	}
}

// wildcard compiles a pattern in which * stands for any characters, ? for at
// most one, and a backslash makes the next character literal.
func wildcard(pattern string) *regexp.Regexp {
	var expr strings.Builder
	escaped := false
	for _, c := range pattern {
		switch {
		case escaped || !strings.ContainsRune(`*?\`, c):
			expr.WriteString(regexp.QuoteMeta(string(c)))
			escaped = false
		case c == '\\':
			escaped = true
		default:
			expr.WriteString("." + string(c))
		}
	}
	return regexp.MustCompile("(?s)^" + expr.String() + "$")
}

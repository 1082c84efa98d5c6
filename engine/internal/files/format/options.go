package format

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"gospark/plans/sqlerr"
)

// Options hands out a user's options, whose names ignore case, and keeps the
// first fault for Finish. An option that nobody asked for is such a fault.
type Options struct {
	// Writing says that the options are a writer's.
	Writing bool
	// subject completes "an option for", as in "reading csv".
	subject string
	given   map[string]string
	known   []string
	err     error
}

// ReadOptions wraps the options given for reading a format.
func ReadOptions(format string, given map[string]string) *Options {
	return &Options{subject: "reading " + format, given: given}
}

// WriteOptions wraps the options given for writing a format.
func WriteOptions(format string, given map[string]string) *Options {
	return &Options{Writing: true, subject: "writing " + format, given: given}
}

// Lookup returns the value of the option that has any of these names.
func (o *Options) Lookup(names ...string) (value string, found bool) {
	o.known = append(o.known, names...)
	for name, given := range o.given {
		if !containsFold(names, name) {
			continue
		}
		if found && given != value {
			o.Reject(names[0], "is set twice, to different values")
		}
		value, found = given, true
	}
	return value, found
}

// Under takes out the options whose names start with prefix, and gives them without it.
func (o *Options) Under(prefix string) *Options {
	under, rest := &Options{subject: prefix + "*", given: map[string]string{}}, map[string]string{}
	for name, value := range o.given {
		if short, ok := strings.CutPrefix(strings.ToLower(name), prefix); ok {
			under.given[short] = value
		} else {
			rest[name] = value
		}
	}
	o.given = rest
	return under
}

// String returns an option, or fallback if it is not set.
func (o *Options) String(name, fallback string) string {
	if value, found := o.Lookup(name); found {
		return value
	}
	return fallback
}

// Bool returns an option that is true or false.
func (o *Options) Bool(name string, fallback bool) bool {
	return o.Choice(name, strconv.FormatBool(fallback), "true", "false") == "true"
}

// Int returns an option that is a whole number.
func (o *Options) Int(name string, fallback int64) int64 {
	text, found := o.Lookup(name)
	if !found {
		return fallback
	}
	value, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil {
		o.Reject(name, "must be a whole number, not "+strconv.Quote(text))
	}
	return value
}

// Choice returns an option that is one of choices, spelt as it is there.
func (o *Options) Choice(name, fallback string, choices ...string) string {
	value, found := o.Lookup(name)
	if !found {
		return fallback
	}
	for _, choice := range choices {
		if strings.EqualFold(choice, strings.TrimSpace(value)) {
			return choice
		}
	}
	o.Reject(name, "must be one of "+strings.Join(choices, ", ")+", not "+strconv.Quote(value))
	return fallback
}

// Refuse fails on options of Spark's that we lack.
func (o *Options) Refuse(names ...string) {
	for name := range o.given {
		if containsFold(names, name) {
			o.Fail(sqlerr.Unsupported("the option %s for %s", name, o.subject))
		}
	}
}

// RefuseOn fails on switches of Spark's that we lack, if they are true.
func (o *Options) RefuseOn(names ...string) {
	for _, name := range names {
		if o.Bool(name, false) {
			o.Refuse(name)
		}
	}
}

// Reject records what is wrong with an option's value.
func (o *Options) Reject(name, problem string) {
	o.Fail(sqlerr.New("INVALID_OPTIONS", "The option %s %s.", name, problem))
}

// Fail records err, if it is the first fault.
func (o *Options) Fail(err error) {
	if o.err == nil {
		o.err = err
	}
}

// Finish returns the first fault.
func (o *Options) Finish() error {
	for _, name := range slices.Sorted(maps.Keys(o.given)) {
		if !containsFold(o.known, name) {
			slices.Sort(o.known)
			o.Fail(sqlerr.New("INVALID_OPTIONS", "%q is not an option for %s. The options are %s.",
				name, o.subject, strings.Join(slices.Compact(o.known), ", ")))
		}
	}
	return o.err
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

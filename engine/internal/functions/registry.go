// Package functions is the registry of built-in functions. Its subpackages hold
// the scalar ones. It may import them, aggregate, window, eval, column and plans.
package functions

//go:generate go run ./generate ../../..

import (
	"slices"
	"strings"
	"sync"

	"gospark/engine/internal/aggregate"
	"gospark/engine/internal/functions/datetime"
	"gospark/engine/internal/functions/define"
	"gospark/engine/internal/functions/document"
	"gospark/engine/internal/functions/encoding"
	"gospark/engine/internal/functions/hashing"
	"gospark/engine/internal/functions/nested"
	"gospark/engine/internal/functions/number"
	"gospark/engine/internal/functions/numberformat"
	"gospark/engine/internal/functions/pattern"
	"gospark/engine/internal/functions/text"
	"gospark/engine/internal/window"
	"gospark/plans/expr"
)

// Family is a section of the reference page.
type Family struct {
	Title       string
	Definitions []define.Definition
}

// Families lists every function that we have, by subject.
var Families = sync.OnceValue(func() []Family {
	return []Family{
		{"Conditions and operators", analyzerDefinitions()},
		{"Aggregates", aggregate.Definitions()},
		{"Window functions", window.Definitions()},
		{"Strings", text.Definitions()},
		{"Patterns", pattern.Definitions()},
		{"Numbers", number.Definitions()},
		{"Dates, timestamps and intervals", datetime.Definitions()},
		{"Formatting", numberformat.Definitions()},
		{"JSON and CSV", document.Definitions()},
		{"Encodings", encoding.Definitions()},
		{"Hashes and random values", hashing.Definitions()},
		{"The session", sessionDefinitions()},
		{"Arrays", nested.Arrays()},
		{"Maps and structs", nested.Maps()},
		{"Functions of lambdas", nested.HigherOrder()},
		{"Generators", nested.Generators()},
	}
})

var byName = sync.OnceValue(func() map[string]*define.Definition {
	index := make(map[string]*define.Definition, 512)
	for _, family := range Families() {
		for i := range family.Definitions {
			d := &family.Definitions[i]
			index[d.Name] = d
			for _, alias := range d.Aliases {
				index[alias] = d
			}
		}
	}
	return index
})

// named keeps one Function for each name, since two calls are equal only if they share it.
var named sync.Map

// Lookup finds a function by its name, in any case. One of Spark's that we lack refuses every call.
func Lookup(name string) (expr.Function, bool) {
	name = strings.ToLower(name)
	d, ok := byName()[name]
	if !ok {
		if !slices.Contains(Lacking(), name) {
			return nil, false
		}
		return expr.Lacking(name), true
	}
	if nameable, ok := d.Function.(define.Nameable); ok {
		function, _ := named.LoadOrStore(name, nameable.Named(name))
		return function.(expr.Function), true
	}
	return d.Function, d.Function != nil
}

// All lists the name of every function that we have, aliases included, in order.
func All() []string {
	names := make([]string, 0, len(byName()))
	for name, d := range byName() {
		if d.Doc != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Describe gives the definition of one of All.
func Describe(name string) (define.Definition, bool) {
	if d, ok := byName()[strings.ToLower(name)]; ok && d.Doc != "" {
		return *d, true
	}
	return define.Definition{}, false
}

// Package define is how a built-in function is written down: its description,
// its signatures, and the adapters that make a vector kernel of a scalar Go
// function. It may import eval, column and plans.
package define

import (
	"strings"

	"gospark/plans/expr"
)

// Definition describes a function once, for SQL, the Go API and the reference page.
type Definition struct {
	Name    string
	Aliases []string
	// Params lists the parameters, as in "str, 'pattern, 'index?" or "'separator, cols...".
	// In the Go API a string names a column, unless a quote marks the parameter as a
	// value. A question mark makes it optional, and three dots repeat it.
	Params string
	// Doc is one sentence without its subject: "returns the length of str."
	// A function without one serves only as the target of rewrites, and is not listed.
	Doc string
	// SQLOnly leaves the function out of the generated Go API.
	SQLOnly bool
	// Function is nil for a name that the analyzer resolves by itself.
	Function expr.Function
}

// New returns the definition of a function with those names, which spaces separate.
func New(names, params, doc string, function expr.Function) Definition {
	all := strings.Fields(names)
	return Definition{Name: all[0], Aliases: all[1:], Params: params, Doc: doc, Function: function}
}

// ForSQL returns d without a wrapper in the Go API.
func (d Definition) ForSQL() Definition { d.SQLOnly = true; return d }

// Names lists the name and then the aliases.
func (d Definition) Names() []string { return append([]string{d.Name}, d.Aliases...) }

// Nameable is a function that takes the name that it was looked up by, so that
// its column and its errors show the alias that was written.
type Nameable interface {
	Named(name string) expr.Function
}

// Parameter is one item of Definition.Params.
type Parameter struct {
	Name                      string
	Value, Optional, Variadic bool
}

// Parameters parses Params.
func (d Definition) Parameters() []Parameter {
	var parameters []Parameter
	for _, text := range strings.Fields(strings.ReplaceAll(d.Params, ",", " ")) {
		var p Parameter
		text, p.Value = strings.CutPrefix(text, "'")
		text, p.Optional = strings.CutSuffix(text, "?")
		p.Name, p.Variadic = strings.CutSuffix(text, "...")
		parameters = append(parameters, p)
	}
	return parameters
}

// Usage shows a call under one of the function's names: "round(col[, scale])".
func (d Definition) Usage(name string) string {
	text, closers := name+"(", ""
	for i, p := range d.Parameters() {
		if p.Optional {
			text, closers = text+"[", closers+"]"
		}
		if i > 0 {
			text += ", "
		}
		if text += p.Name; p.Variadic {
			text += "..."
		}
	}
	return text + closers + ")"
}

// Package std holds what `make generate` writes about the standard library. It
// is apart from package api so that a change to the engine does not rebuild it.
package std

import "embed"

// Data holds the packages' types, doc comments and generic bodies.
//
//go:embed all:data
var Data embed.FS

// Symbol returns a function, or a pointer to a variable. The generated code sets it.
var Symbol = func(path, key string) any { return nil }

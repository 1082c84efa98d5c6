// Package api holds what `make generate` writes about package engine and the
// packages whose types it exposes.
package api

import "embed"

// Data is as in package std.
//
//go:embed all:data
var Data embed.FS

// Symbol is as in package std.
var Symbol = func(path, key string) any { return nil }

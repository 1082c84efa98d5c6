// Package archive is the format in which the library's generator hands its
// files to the library. It imports only the standard library.
package archive

import (
	"bytes"
	"maps"
	"slices"
	"strings"
)

// Index is the file that lists the packages that cells may import, one "name path" a line.
const Index = "packages.txt"

// Sources is a zip file of this module's go.mod and go.sum, and of the packages that the API is built from.
const Sources = "sources.zip"

// The kinds of file that each package has.
const (
	Types  = ".types"
	Docs   = ".docs"
	Bodies = ".bodies"
)

// FileName returns the name of one of a package's files.
func FileName(path, kind string) string { return strings.ReplaceAll(path, "/", "+") + kind }

// Encode lays out texts so that Find needs no parsing.
func Encode(texts map[string]string) []byte {
	var data []byte
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		data = append(data, "\x00"+key+"\x01"+texts[key]...)
	}
	return data
}

// Find returns the text under key, or "".
func Find(data []byte, key string) string {
	_, rest, _ := bytes.Cut(data, []byte("\x00"+key+"\x01"))
	text, _, _ := bytes.Cut(rest, []byte{0})
	return string(text)
}

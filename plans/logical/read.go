package logical

import "gospark/plans/types"

// Read names files to read. The engine opens them, and hands the analyzer a Relation in its place.
type Read struct {
	Unresolved
	Leaf
	Format string
	Paths  []string
	// Options has its keys in lower case.
	Options map[string]string
	// Schema is nil if the files are to give it.
	Schema *types.StructType
}

func (p *Read) WithChildren([]Plan) Plan { return p }

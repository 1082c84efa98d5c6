package parquet

import (
	"github.com/parquet-go/parquet-go/deprecated"
	meta "github.com/parquet-go/parquet-go/format"

	"gospark/engine/internal/files/format"
	"gospark/plans/types"
)

const maxNesting = 200

// node is a column, or a part of one, as Spark sees it.
type node struct {
	name     string
	dataType types.DataType
	children []*node
	// definition is the level from which the node is not null.
	definition int32
	// The node has a row for each entry of a leaf below it that is defined at
	// least to slot and repeats at no deeper level than repetition.
	slot, repetition int32

	// The rest describes a leaf.
	chunk    int
	physical meta.Type
	// size is the number of bytes in a value, or 0 where values differ or are bits.
	size    int
	convert format.Conversion
	// signed says that old statistics, which were ordered as signed numbers, are right.
	signed bool
	// ordered says that statistics are in the order of dataType.
	ordered bool
	// hybrid says that old dates are in the Julian calendar.
	hybrid bool
	// refusal is why the leaf cannot be read, if it cannot.
	refusal error
}

func (n *node) leaves() []*node {
	if n.children == nil {
		return []*node{n}
	}
	var leaves []*node
	for _, child := range n.children {
		leaves = append(leaves, child.leaves()...)
	}
	return leaves
}

// element is a node of the schema as the file has it.
type element struct {
	*meta.SchemaElement
	children []*element
	// interval is the type that Spark's own schema gives a leaf, if it is an interval.
	interval types.DataType
}

func (e *element) leaves() (leaves []*element) {
	for _, child := range e.children {
		if child.children == nil {
			leaves = append(leaves, child)
		}
		leaves = append(leaves, child.leaves()...)
	}
	return leaves
}

func (e *element) repeated() bool { return e.RepetitionType.V == meta.Repeated }

func (e *element) annotated(converted deprecated.ConvertedType) bool {
	return e.ConvertedType.Valid && e.ConvertedType.V == converted
}

func (e *element) isList() bool {
	_, list := e.LogicalType.Value.(*meta.ListType)
	return (list || e.annotated(deprecated.List)) && len(e.children) == 1 && e.children[0].repeated()
}

func (e *element) isMap() bool {
	_, isMap := e.LogicalType.Value.(*meta.MapType)
	return (isMap || e.annotated(deprecated.Map) || e.annotated(deprecated.MapKeyValue)) &&
		len(e.children) == 1 && e.children[0].repeated() && len(e.children[0].children) == 2
}

// unflatten takes one element and all below it from the front of flat.
func unflatten(flat *[]meta.SchemaElement, depth int) (*element, error) {
	if len(*flat) == 0 || depth > maxNesting {
		return nil, corrupt("the schema is cut short or nested too deeply")
	}
	e := &element{SchemaElement: &(*flat)[0]}
	*flat = (*flat)[1:]
	for range e.NumChildren.V {
		child, err := unflatten(flat, depth+1)
		if err != nil {
			return nil, err
		}
		e.children = append(e.children, child)
	}
	if depth > 0 && e.children == nil && !e.Type.Valid {
		return nil, corrupt("the column %s has no type", e.Name)
	}
	return e, nil
}

func (f *footer) readSchema() error {
	flat := []meta.SchemaElement(f.Schema)
	root, err := unflatten(&flat, 0)
	if err != nil {
		return err
	}
	f.markIntervals(root.leaves())
	var leaves []*node
	for _, child := range root.children {
		top := field(child, levels{})
		f.columns, leaves = append(f.columns, top), append(leaves, top.leaves()...)
	}
	for i, leaf := range leaves {
		leaf.chunk = i
	}
	f.schema = structOf(f.columns)
	return f.checkRowGroups(leaves)
}

// levels are those of the place where a node hangs.
type levels struct{ definition, slot, repetition int32 }

func (l levels) repeat() levels { return levels{l.definition + 1, l.definition + 1, l.repetition + 1} }

func (l levels) node(name string, t types.DataType, children ...*node) *node {
	return &node{name: name, dataType: t, children: children, definition: l.definition, slot: l.slot, repetition: l.repetition}
}

func (l levels) list(name string, item *node) *node {
	return l.node(name, &types.ArrayType{Element: item.dataType, ContainsNull: true}, item)
}

// field maps an element with its repetition. One that repeats outside a list is a list itself.
func field(e *element, at levels) *node {
	switch e.RepetitionType.V {
	case meta.Repeated:
		return at.list(e.Name, content(e, at.repeat()))
	case meta.Optional:
		at.definition++
	}
	return content(e, at)
}

func content(e *element, at levels) *node {
	switch {
	case e.children == nil:
		leaf := at.node(e.Name, nil)
		leaf.describe(e)
		return leaf
	case e.isList():
		repeated := e.children[0]
		// Old writers had no wrapper between the repetition and the item.
		if len(repeated.children) != 1 || repeated.children[0].repeated() || repeated.Name == "array" || repeated.Name == e.Name+"_tuple" {
			return at.list(e.Name, content(repeated, at.repeat()))
		}
		return at.list(e.Name, field(repeated.children[0], at.repeat()))
	case e.isMap():
		entry := e.children[0].children
		key, value := field(entry[0], at.repeat()), field(entry[1], at.repeat())
		return at.node(e.Name, &types.MapType{Key: key.dataType, Value: value.dataType, ValueContainsNull: true}, key, value)
	}
	fields := make([]*node, len(e.children))
	for i, child := range e.children {
		fields[i] = field(child, at)
	}
	return at.node(e.Name, structOf(fields), fields...)
}

func structOf(nodes []*node) *types.StructType {
	fields := make([]types.StructField, len(nodes))
	for i, n := range nodes {
		fields[i] = types.StructField{Name: n.name, DataType: n.dataType, Nullable: true}
	}
	return &types.StructType{Fields: fields}
}

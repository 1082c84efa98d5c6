package orc

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"gospark/plans/parser"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

const maxDepth = 200

// kind is a type's number in the specification.
type kind int64

const (
	booleanKind kind = iota
	byteKind
	shortKind
	intKind
	longKind
	floatKind
	doubleKind
	stringKind
	binaryKind
	timestampKind
	listKind
	mapKind
	structKind
	unionKind
	decimalKind
	dateKind
	varcharKind
	charKind
	instantKind
)

var plainTypes = [...]types.DataType{
	booleanKind: types.Boolean, byteKind: types.Byte, shortKind: types.Short, intKind: types.Integer, longKind: types.Long,
	floatKind: types.Float, doubleKind: types.Double, stringKind: types.String, binaryKind: types.Binary, timestampKind: types.Timestamp,
	dateKind: types.Date, varcharKind: types.String, charKind: types.String, instantKind: types.Timestamp,
}

// node is a column of a file, or a part of one.
type node struct {
	id       int64
	kind     kind
	dataType types.DataType
	children []*node
}

// readTypes takes the types, which are listed parents first.
func (f *file) readTypes(listed []message) {
	next := int64(0)
	var visit func(depth int) *node
	visit = func(depth int) *node {
		require(next < int64(len(listed)) && depth <= maxDepth)
		m := listed[next]
		n := &node{id: next, kind: kind(m.number(typeKind))}
		next++
		for _, child := range m.list(typeChildren) {
			require(child == uint64(next))
			n.children = append(n.children, visit(depth+1))
		}
		n.dataType = f.typeOf(n, m)
		return n
	}
	root := visit(0)
	if f.columns = root.children; root.kind != structKind {
		check(sqlerr.Unsupported("ORC whose rows are not structs, such as %s", f.Path))
	}
	f.schema = root.dataType.(*types.StructType)
}

func (f *file) typeOf(n *node, m message) types.DataType {
	switch n.kind {
	case structKind:
		require(len(m.blobs[typeNames]) == len(n.children))
		fields := make([]types.StructField, len(n.children))
		for i, child := range n.children {
			fields[i] = types.StructField{Name: string(m.blobs[typeNames][i]), DataType: child.dataType, Nullable: true}
		}
		return &types.StructType{Fields: fields}
	case listKind:
		require(len(n.children) == 1)
		return &types.ArrayType{Element: n.children[0].dataType, ContainsNull: true}
	case mapKind:
		require(len(n.children) == 2)
		return &types.MapType{Key: n.children[0].dataType, Value: n.children[1].dataType, ValueContainsNull: true}
	case decimalKind:
		precision, scale := m.number(typePrecision), m.number(typeScale)
		if precision == 0 {
			precision, scale = types.MaxPrecision, cmp.Or(scale, 18)
		}
		require(precision <= types.MaxPrecision && scale <= precision)
		return types.DecimalType{Precision: int(precision), Scale: int(scale)}
	}
	if int(n.kind) >= len(plainTypes) || n.kind == unionKind {
		check(sqlerr.Unsupported("ORC's union and spatial types, one of which %s has", f.Path))
	}
	require(len(n.children) == 0)
	return cmp.Or(sparkType(n.kind, m), plainTypes[n.kind])
}

// sparkType gives the type of Spark's that an integer stands for, if ORC lacks that type.
func sparkType(k kind, m message) types.DataType {
	for _, attribute := range m.messages(typeAttributes) {
		if attribute.text(attributeKey) != "spark.sql.catalyst.type" {
			continue
		}
		t, err := parser.DataType(attribute.text(attributeValue))
		if err == nil && (k == longKind && (t == types.TimestampNTZ || t.Kind() == types.DayTimeInterval) || k == intKind && t.Kind() == types.YearMonthInterval) {
			return t
		}
	}
	return nil
}

// namedAs gives the columns of a file from Hive, which are _col0, _col1 and so on, the names of the user's schema in order.
func namedAs(own, given *types.StructType) *types.StructType {
	if given == nil || slices.ContainsFunc(given.Fields, func(f types.StructField) bool { return strings.HasPrefix(f.Name, "_col") }) {
		return own
	}
	fields := slices.Clone(own.Fields)
	for i, field := range fields {
		if field.Name != "_col"+strconv.Itoa(i) {
			return own
		}
		if i < len(given.Fields) {
			fields[i].Name = given.Fields[i].Name
		}
	}
	return &types.StructType{Fields: fields}
}

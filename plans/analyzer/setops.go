package analyzer

import (
	"slices"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/types"
)

func (b *binder) operands(plans ...logical.Plan) []logical.Plan {
	return append([]logical.Plan{b.plan(plans[0])}, mapped(plans[1:], b.secondPlan)...)
}

func (b *binder) union(inputs []logical.Plan) logical.Plan {
	if len(inputs) == 1 {
		return inputs[0]
	}
	return &logical.Union{Inputs: widen("UNION", inputs)}
}

func (b *binder) setOperation(p *logical.SetOperation) logical.Plan {
	name := "INTERSECT"
	if p.Except {
		name = "EXCEPT"
	}
	inputs := widen(name, b.operands(p.Left, p.Right))
	refuseMaps(inputs[0].Output())
	return p.WithChildren(inputs)
}

func refuseMaps(columns []*expr.Attribute) {
	for _, column := range columns {
		if types.Contains(column.DataType, types.Map) {
			fail("UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE", "Cannot have MAP type columns in DISTINCT, INTERSECT or EXCEPT, but the type of column %s is %q.",
				types.QuoteName(column.Name), types.SQLName(column.DataType))
		}
	}
}

// checkColumnCounts returns the columns of each input.
func checkColumnCounts(operator string, inputs []logical.Plan) [][]*expr.Attribute {
	outputs := mapped(inputs, logical.Plan.Output)
	for i, output := range outputs {
		if len(output) != len(outputs[0]) {
			fail("NUM_COLUMNS_MISMATCH", "%s can only be performed on inputs with the same number of columns, "+
				"but the first input has %d columns and input %d has %d columns.", operator, len(outputs[0]), i+1, len(output))
		}
	}
	return outputs
}

// widen casts the columns at each position to their common type.
func widen(operator string, inputs []logical.Plan) []logical.Plan {
	outputs := checkColumnCounts(operator, inputs)
	targets := make([]types.DataType, len(outputs[0]))
	for i := range targets {
		ts := mapped(outputs, func(output []*expr.Attribute) types.DataType { return output[i].DataType })
		var ok bool
		if targets[i], ok = commonOrSameShape(ts...); !ok {
			fail("INCOMPATIBLE_COLUMN_TYPE", "%s can only be performed on tables with compatible column types, but column %d (%s) has the types %s.",
				operator, i+1, types.QuoteName(outputs[0][i].Name), expr.QuoteTypes(ts))
		}
	}
	return mapped(inputs, func(input logical.Plan) logical.Plan { return castColumns(input, targets) })
}

// castColumns also gives a column that is selected twice an ID for each place,
// since a set operation puts different values in them.
func castColumns(p logical.Plan, targets []types.DataType) logical.Plan {
	columns := p.Output()
	list, seen := expr.Exprs(columns), expr.IDSet{}
	for i, column := range columns {
		if converted := cast(column, targets[i]); converted != column || seen.Has(column.ID) {
			list[i] = expr.NewAlias(converted, column.Name)
		}
		seen[column.ID] = struct{}{}
	}
	if expr.AreColumns(list, columns) {
		return p
	}
	return &logical.Project{List: list, Child: p}
}

func (b *binder) refuseDuplicates(names []string) {
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		if seen[b.key(name)] {
			fail("COLUMN_ALREADY_EXISTS", "The column %s already exists. Choose another name or rename the existing column.", types.QuoteName(name))
		}
		seen[b.key(name)] = true
	}
}

func (b *binder) unionByName(p *logical.UnionByName) logical.Plan {
	inputs := b.operands(p.Left, p.Right)
	schemas := mapped(inputs, func(input logical.Plan) *types.StructType { return expr.SchemaOf(input.Output()) })
	b.refuseDuplicates(fieldNames(schemas[0]))
	b.refuseDuplicates(fieldNames(schemas[1]))
	if !p.AllowMissing {
		right := b.columnSet(inputs[1].Output())
		for _, field := range schemas[0].Fields {
			if right.named(field.Name) == nil {
				fail("UNRESOLVED_COLUMN_AMONG_FIELD_NAMES", "Cannot resolve column name %s among (%s).", types.QuoteName(field.Name), quoteNames(fieldNames(schemas[1])))
			}
		}
		checkColumnCounts("UNION", inputs)
	}
	layout := b.mergeLayouts(schemas[0], schemas[1]).(*types.StructType)
	return b.union(mapped(inputs, func(input logical.Plan) logical.Plan {
		s := b.scopeOf(input)
		arranger := arranger{scope: s, allowMissing: p.AllowMissing}
		return &logical.Project{List: arranger.columns(layout), Child: input}
	}))
}

// mergeLayouts gives left with the struct fields, at any depth, that only right has.
func (b *binder) mergeLayouts(left, right types.DataType) types.DataType {
	if left.Kind() != right.Kind() {
		return left
	}
	switch left := left.(type) {
	case *types.ArrayType:
		return &types.ArrayType{Element: b.mergeLayouts(left.Element, right.(*types.ArrayType).Element), ContainsNull: true}
	case *types.StructType:
		fields, positions := slices.Clone(left.Fields), map[string]int{}
		for i, field := range fields {
			positions[b.key(field.Name)] = i
		}
		for _, field := range right.(*types.StructType).Fields {
			if i, ok := positions[b.key(field.Name)]; ok {
				fields[i].DataType = b.mergeLayouts(fields[i].DataType, field.DataType)
			} else {
				fields = append(fields, field)
			}
		}
		return &types.StructType{Fields: fields}
	}
	return left
}

// arranger picks columns and nested fields by name, in the order that a layout has them.
type arranger struct {
	*scope
	allowMissing bool
	// converts also casts the values to the layout's types.
	converts bool
}

func (a arranger) columns(layout *types.StructType) []expr.Expr {
	return mapped(layout.Fields, func(field types.StructField) expr.Expr {
		matches := a.visible.named(field.Name)
		if len(matches) > 1 {
			fail("AMBIGUOUS_COLUMN_OR_FIELD", "Column or field %s is ambiguous and has %d matches.", types.QuoteName(field.Name), len(matches))
		}
		if matches == nil {
			if !field.Nullable && a.converts {
				check(unresolvedColumn([]string{field.Name}, a.visible.list))
			}
			return expr.NewAlias(null(field.DataType), field.Name)
		}
		value := a.field(matches[0], field)
		if value == matches[0] && matches[0].Name == field.Name {
			return value
		}
		return expr.NewAlias(value, field.Name)
	})
}

func (a arranger) field(e expr.Expr, field types.StructField) expr.Expr {
	if a.converts && e.Nullable() && !field.Nullable {
		fail("NULLABLE_COLUMN_OR_FIELD", "Column or field %s is nullable while it's required to be non-nullable.", types.QuoteName(field.Name))
	}
	from, to := e.Type(), field.DataType
	if from.Kind() == to.Kind() && types.Contains(to, types.Struct) && !types.Equal(from, to) {
		switch to := to.(type) {
		case *types.StructType:
			return a.nested(e, to)
		case *types.ArrayType:
			array := from.(*types.ArrayType)
			element := &expr.LambdaVariable{ID: expr.NewID(), Name: "element", DataType: array.Element, CanBeNull: array.ContainsNull}
			body := a.field(element, types.StructField{Name: field.Name, DataType: to.Element, Nullable: to.ContainsNull})
			return a.apply("transform", e, &expr.Lambda{Params: []*expr.LambdaVariable{element}, Body: body})
		}
	}
	if !a.converts || types.Equal(from, to) {
		return e
	}
	if !types.CanStore(from, to) {
		fail("INVALID_COLUMN_OR_FIELD_DATA_TYPE", "Column or field %s is of type %q while it's required to be %q.",
			types.QuoteName(field.Name), types.SQLName(from), types.SQLName(to))
	}
	return cast(e, to)
}

func (a arranger) nested(e expr.Expr, layout *types.StructType) expr.Expr {
	present := e.Type().(*types.StructType)
	return a.remakeStruct(e, mapped(layout.Fields, func(field types.StructField) *expr.Alias {
		if a.allowMissing && !slices.ContainsFunc(present.Fields, func(other types.StructField) bool { return a.sameName(other.Name, field.Name) }) {
			return &expr.Alias{Name: field.Name, Child: null(field.DataType)}
		}
		// The field of a struct that may be NULL is as nullable as its own type says.
		ordinal := a.fieldIndex(present, field.Name)
		field.Nullable = field.Nullable || !present.Fields[ordinal].Nullable
		return &expr.Alias{Name: field.Name, Child: a.field(&expr.GetField{Child: e, Ordinal: ordinal}, field)}
	}))
}

package analyzer

import (
	"fmt"
	"slices"

	"gospark/plans/expr"
	"gospark/plans/types"
)

// extract resolves child[key] and child.key.
func (b *binder) extract(child, key expr.Expr) expr.Expr {
	var name string
	literal, isName := key.(*expr.Literal)
	if isName {
		name, isName = literal.Value.(string)
	}
	item := &expr.GetItem{Child: child, Key: key}
	switch t := child.Type().(type) {
	case *types.StructType:
		if !isName {
			fail("INVALID_EXTRACT_FIELD_TYPE", "Field name should be a non-null string literal, but it's %s.", expr.Quote(key))
		}
		return b.getField(child, t, name)
	case *types.ArrayType:
		if element, ok := t.Element.(*types.StructType); ok && isName {
			return b.getField(child, element, name)
		}
		if kind := key.Type().Kind(); !kind.IsIntegral() {
			if kind != types.Null {
				check(expr.UnexpectedInputIn(item, 1, "INTEGRAL"))
			}
			item.Key = cast(key, types.Integer)
		}
	case *types.MapType:
		item.Key = implicitChild(item, 1, t.Key)
	default:
		fail("INVALID_EXTRACT_BASE_FIELD_TYPE", "Can't extract a value from %s. Need a complex type [STRUCT, ARRAY, MAP] but got %q.",
			expr.Quote(child), types.SQLName(t))
	}
	return item
}

func (b *binder) getField(child expr.Expr, t *types.StructType, name string) expr.Expr {
	field := &expr.GetField{Child: child, Ordinal: b.fieldIndex(t, name)}
	if field.Field().Name != name {
		return &expr.Spelled{Child: field, SQL: b.printer.Text(child) + "." + name}
	}
	return field
}

func fieldNames(t *types.StructType) []string {
	return mapped(t.Fields, func(field types.StructField) string { return field.Name })
}

func (b *binder) fieldIndex(t *types.StructType, name string) int {
	matches := func(field types.StructField) bool { return b.sameName(field.Name, name) }
	i := slices.IndexFunc(t.Fields, matches)
	if i < 0 {
		fail("FIELD_NOT_FOUND", "No such struct field %s in %s.", types.QuoteName(name), quoteNames(fieldNames(t)))
	}
	if slices.ContainsFunc(t.Fields[i+1:], matches) {
		fail("AMBIGUOUS_REFERENCE_TO_FIELDS", "Ambiguous reference to the field %s: the struct has it more than once.", types.QuoteName(name))
	}
	return i
}

// fieldsOf reads each field of a struct.
func fieldsOf(e expr.Expr) []*expr.Alias {
	var fields []*expr.Alias
	for i, field := range e.Type().(*types.StructType).Fields {
		fields = append(fields, expr.NewAlias(&expr.GetField{Child: e, Ordinal: i}, field.Name))
	}
	return fields
}

// makeStruct builds a struct of resolved fields.
func (s *scope) makeStruct(fields []*expr.Alias) expr.Expr {
	var args []expr.Expr
	for _, field := range fields {
		args = append(args, expr.NewLiteral(field.Name, types.String), field.Child)
	}
	return s.apply("named_struct", args...)
}

// remakeStruct builds a struct that is NULL where original is.
func (s *scope) remakeStruct(original expr.Expr, fields []*expr.Alias) expr.Expr {
	made := s.makeStruct(fields)
	if !original.Nullable() {
		return made
	}
	// Where original is not NULL, neither are its fields that cannot be.
	exact := &types.StructType{Fields: slices.Clone(made.Type().(*types.StructType).Fields)}
	for i, field := range fields {
		if kept, ok := field.Child.(*expr.GetField); ok && kept.Child == original {
			exact.Fields[i].Nullable = kept.Field().Nullable
		}
	}
	return ifElse(&expr.IsNull{Child: original, Negated: true}, cast(made, exact), nil)
}

// structCall resolves struct(a, b AS c) or (a, b), whose fields are named after columns and aliases.
func (s *scope) structCall(call *expr.FunctionCall) expr.Expr {
	var fields []*expr.Alias
	var written []expr.Expr
	for _, arg := range call.Args {
		arg = parsed(arg)
		if star, ok := arg.(*expr.Star); ok {
			for _, column := range s.expand(star) {
				fields = append(fields, &expr.Alias{Child: expr.Unalias(column), Name: expr.ToAttribute(column).Name})
				written = append(written, column)
			}
			continue
		}
		field := &expr.Alias{Child: s.operand(expr.Unalias(arg)), Name: fmt.Sprint("col", len(fields)+1)}
		if name, ok := givenName(arg); ok {
			field.Name = name
		}
		if fields = append(fields, field); is[*expr.Alias](arg) {
			written = append(written, field)
		} else {
			written = append(written, field.Child)
		}
	}
	if call.Name == expr.RowConstructor {
		var args []expr.Expr
		for i, field := range fields {
			args = append(args, expr.NewLiteral(field.Name, types.String), written[i])
		}
		return s.spelledAs(s.makeStruct(fields), "named_struct", args...)
	}
	return s.spelledAs(s.makeStruct(fields), "struct", written...)
}

// exceptField drops the field at path for * EXCEPT, which makes a struct of NULLs of one that is NULL.
func (s *scope) exceptField(e expr.Expr, path []string) expr.Expr {
	t, ok := e.Type().(*types.StructType)
	if !ok {
		fail("EXCEPT_NESTED_COLUMN_INVALID_TYPE", "EXCEPT can leave out a field only of a struct, and %s is %q.", expr.Quote(e), types.SQLName(e.Type()))
	}
	fields, i := currentFields(e), s.fieldIndex(t, path[0])
	if len(path) == 1 {
		return s.makeStruct(slices.Delete(fields, i, i+1))
	}
	fields[i].Child = s.exceptField(fields[i].Child, path[1:])
	return s.makeStruct(fields)
}

func (s *scope) updateField(e *expr.UpdateField) expr.Expr {
	original := s.operand(e.Struct)
	var value expr.Expr
	change := "dropfield()"
	if e.Value != nil {
		value = s.operand(e.Value)
		change = "WithField(" + s.printer.Text(value) + ")"
	}
	return &expr.Spelled{Child: s.withField(original, e.Path, value), SQL: "update_fields(" + s.printer.Text(original) + ", " + change + ")"}
}

// withField sets the field at path to value, or drops it if value is nil.
func (s *scope) withField(original expr.Expr, path []string, value expr.Expr) expr.Expr {
	t, ok := original.Type().(*types.StructType)
	if !ok {
		check(expr.UnexpectedInput("update_fields", []expr.Expr{original}, 0, "STRUCT"))
	}
	fields := currentFields(original)
	if len(path) > 1 {
		value = s.withField(fields[s.fieldIndex(t, path[0])].Child, path[1:], value)
	}
	matches := func(field *expr.Alias) bool { return s.sameName(field.Name, path[0]) }
	switch {
	case value == nil:
		if fields = slices.DeleteFunc(fields, matches); len(fields) == 0 {
			check(expr.Mismatch("CANNOT_DROP_ALL_FIELDS", "update_fields", []expr.Expr{original}, "Cannot drop all fields in struct."))
		}
	case !slices.ContainsFunc(fields, matches):
		fields = append(fields, &expr.Alias{Name: path[0], Child: value})
	default:
		for i, field := range fields {
			if matches(field) {
				fields[i] = &expr.Alias{Name: path[0], Child: value}
			}
		}
	}
	if guard, _ := madeStruct(original); guard != nil {
		original = guard
	}
	return s.remakeStruct(original, fields)
}

// currentFields is fieldsOf, but takes apart a struct that was just made, so that a chain of updates stays small.
func currentFields(e expr.Expr) []*expr.Alias {
	fields := fieldsOf(e)
	if _, made := madeStruct(e); made != nil {
		for i, field := range fields {
			field.Child = made.Args[2*i+1]
		}
	}
	return fields
}

// madeStruct undoes remakeStruct: it gives the call that builds e, or nil, and the original if there is one.
func madeStruct(e expr.Expr) (original expr.Expr, made *expr.Call) {
	if spelled, ok := e.(*expr.Spelled); ok {
		return madeStruct(spelled.Child)
	}
	if choice, ok := e.(*expr.CaseWhen); ok && len(choice.Branches) == 1 && choice.Else == nil {
		if test, ok := choice.Branches[0].When.(*expr.IsNull); ok && test.Negated {
			original, e = test.Child, choice.Branches[0].Then
			if exact, ok := e.(*expr.Cast); ok && types.Equal(exact.To, exact.Child.Type()) {
				e = exact.Child
			}
		}
	}
	if call, ok := e.(*expr.Call); ok && expr.BuiltinName(call.Function) == "named_struct" {
		return original, call
	}
	return nil, nil
}

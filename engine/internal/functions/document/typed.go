package document

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"gospark/engine/internal/column"
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

func checkJSONValue(function string, args []expr.Expr, t types.DataType) error {
	if !t.Kind().IsNested() {
		return expr.Mismatch("INVALID_JSON_SCHEMA", function, args, "The type %s should be a struct, an array or a map.", types.SQLName(t))
	}
	return refuseIntervals(function, t)
}

func checkJSONSchema(function string, args []expr.Expr, t types.DataType) error {
	if !hasTextKeys(t) {
		return expr.Mismatch("INVALID_JSON_MAP_KEY_TYPE", function, args, "The keys of the maps in %s should be strings.", types.SQLName(t))
	}
	return checkJSONValue(function, args, t)
}

func hasTextKeys(t types.DataType) bool {
	children := types.Children(t)
	return (t.Kind() != types.Map || children[0] == str) && !slices.ContainsFunc(children, func(child types.DataType) bool { return !hasTextKeys(child) })
}

func fromJSON(o *options, call *expr.Call) define.Body {
	r, t := reader{typed: true}, call.Type()
	list, _ := t.(*types.ArrayType)
	return define.Rows(func(out *column.Builder, args []*column.Vector, row int) (err error) {
		document := args[0].StringAt(row)
		if strings.TrimSpace(document) == "" {
			return define.ErrNull
		}
		var result types.Value
		fits := false
		if v := r.parse(document); v != nil && v[0].kind != null {
			// One object stands for an array of it.
			if list != nil && list.Element.Kind() == types.Struct && v[0].kind == object {
				v = append(value{{kind: array}}, v...)
			}
			result, fits = o.convert(v, t)
		}
		if !fits {
			result, err = o.malformed(document, t, result)
		}
		out.AppendValue(result)
		return err
	})
}

// convert gives what it can of a value that does not fit: a struct keeps its other fields.
func (o *options) convert(v value, t types.DataType) (result types.Value, fits bool) {
	switch from, to := v[0].kind, t.Kind(); {
	case from == null:
		return nil, true
	case to == str:
		return v.String(), true
	case from == object && to == types.Struct:
		return o.convertStruct(v, t.(*types.StructType).Fields)
	case from == object && to == types.Map, from == array && to == types.Array:
		return o.convertList(v, t)
	}
	if result, fits = o.convertScalar(v[0], t); !fits {
		return nil, false
	}
	return result, true
}

func (o *options) convertScalar(t token, to types.DataType) (types.Value, bool) {
	isNumber := t.kind == whole || t.kind == fraction
	switch kind := to.Kind(); {
	case kind == types.Boolean:
		return t.text == "true", t.kind == boolean
	case kind == types.Binary:
		bytes, err := base64.StdEncoding.DecodeString(t.text)
		return string(bytes), t.kind == text && err == nil
	case kind.IsFloating():
		if x, special := nonFinite(t.text); special {
			return x, true
		}
	case kind == types.Timestamp && t.kind == whole:
		seconds, err := strconv.ParseInt(t.text, 10, 44)
		return seconds * types.MicrosPerSecond, err == nil
	}
	result, ok := o.parseScalar(t.text, to)
	return result, ok && (isNumber && to.Kind().IsNumeric() || t.kind == text && (to.Kind().IsDatetime() || to.Kind() == types.Decimal))
}

func (o *options) convertStruct(v value, fields []types.StructField) (types.Value, bool) {
	values, fits := make([]types.Value, len(fields)), true
	for key, item := range v.items() {
		if at := slices.IndexFunc(fields, func(field types.StructField) bool { return field.Name == key }); at >= 0 {
			converted, ok := o.convert(item, fields[at].DataType)
			if fits = fits && ok; ok || converted != nil {
				values[at] = converted
			}
		}
	}
	return values, fits
}

func (o *options) convertList(v value, t types.DataType) (types.Value, bool) {
	children := types.Children(t)
	entries, fits := types.MapValue{Values: []types.Value{}}, true
	for key, item := range v.items() {
		converted, ok := o.convert(item, children[len(children)-1])
		if fits = fits && ok; !ok && converted == nil {
			return nil, false
		}
		if entries.Values = append(entries.Values, converted); t.Kind() == types.Map {
			entries.Keys = append(entries.Keys, key)
		}
	}
	if t.Kind() == types.Array {
		return entries.Values, fits
	}
	return entries, fits
}

func toJSON(o *options, _ *expr.Call) define.Body {
	return define.Append(func(out []byte, args []*column.Vector, row int) ([]byte, error) {
		return o.appendJSON(out, args[0], row)
	})
}

func (o *options) appendJSON(out []byte, v *column.Vector, row int) ([]byte, error) {
	switch kind := v.Type.Kind(); {
	case v.IsNull(row):
		return append(out, "null"...), nil
	case kind == str:
		return appendQuoted(out, v.StringAt(row)), nil
	case kind == types.Binary:
		return append(base64.StdEncoding.AppendEncode(append(out, '"'), []byte(v.StringAt(row))), '"'), nil
	case kind == types.Float:
		return appendFloat(out, v.FloatAt(row), 32), nil
	case kind == types.Double:
		return appendFloat(out, v.FloatAt(row), 64), nil
	case kind == types.Decimal:
		return appendDecimal(out, v.Int128At(row), v.Type.(types.DecimalType).Scale), nil
	case kind.IsIntegral(), kind == types.Boolean:
		return o.appendText(out, v, row)
	case kind == types.Struct:
		return o.appendObject(out, v, row)
	case kind.IsNested():
		return o.appendList(out, v, row)
	}
	written, err := o.appendText(nil, v, row)
	return appendQuoted(out, string(written)), err
}

// appendDecimal writes one below a millionth with an exponent, as Java's BigDecimal does.
func appendDecimal(out []byte, unscaled types.Int128, scale int) []byte {
	digits, negative := strings.CutPrefix(unscaled.DecimalString(0), "-")
	exponent := len(digits) - 1 - scale
	if exponent >= -6 {
		return append(out, unscaled.DecimalString(scale)...)
	}
	if negative {
		out = append(out, '-')
	}
	return append(out, strings.TrimSuffix(digits[:1]+"."+digits[1:], ".")+"E"+strconv.Itoa(exponent)...)
}

func (o *options) appendObject(out []byte, v *column.Vector, row int) (_ []byte, err error) {
	flat, at := v.Locate(row)
	out = append(out, '{')
	for i, field := range v.Type.(*types.StructType).Fields {
		if err == nil && (o.keepNulls || !flat.Children[i].IsNull(at)) {
			out, err = o.appendJSON(append(appendQuoted(separate(out), field.Name), ':'), flat.Children[i], at)
		}
	}
	return append(out, '}'), err
}

// appendList writes a map's keys as Spark holds them, so a date is its number of days.
func (o *options) appendList(out []byte, v *column.Vector, row int) (_ []byte, err error) {
	flat, at := v.Locate(row)
	brackets, keys, values := "[]", flat.Children[0], flat.Children[len(flat.Children)-1]
	if v.Type.Kind() == types.Map {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for item, left := int(flat.Spans[at].Start), flat.Spans[at].Len; left > 0 && err == nil; item, left = item+1, left-1 {
		if out = separate(out); brackets == "{}" {
			if kind := keys.Type.Kind(); kind.IsNested() || kind == types.Binary {
				return nil, sqlerr.Unsupported("map keys of the type %s in to_json", types.SQLName(keys.Type))
			}
			keyType := keys.Type
			if keyType.Kind().IsDatetime() || keyType.Kind().IsANSIInterval() {
				keyType = types.Long
			}
			out = append(appendQuoted(out, types.Format(keys.Value(item), keyType, o.zone)), ':')
		}
		out, err = o.appendJSON(out, values, item)
	}
	return append(out, brackets[1]), err
}

func inferJSON(_ *options, document string) (types.DataType, error) {
	r := reader{typed: true}
	v := r.parse(document)
	if v == nil && strings.TrimSpace(document) != "" {
		return nil, sqlerr.New("MALFORMED_RECORD_IN_PARSING", "The text %.200q is not JSON.", document)
	}
	if v == nil {
		return str, nil
	}
	t := settle(v.infer())
	switch {
	case t != nil:
		return t, nil
	case v[0].kind == array:
		return &types.ArrayType{Element: &types.StructType{}}, nil
	}
	return &types.StructType{}, nil
}

func (v value) infer() types.DataType {
	switch v[0].kind {
	case boolean:
		return types.Boolean
	case whole:
		return wholeType(v[0].text)
	case fraction:
		return types.Double
	case text:
		if v[0].text != "" {
			return str
		}
	case array:
		var element types.DataType = types.Null
		for _, item := range v.items() {
			element = merge(element, item.infer())
		}
		return &types.ArrayType{Element: element, ContainsNull: true}
	case object:
		var fields []types.StructField
		for key, item := range v.items() {
			fields = append(fields, types.StructField{Name: key, DataType: item.infer(), Nullable: true})
		}
		return structOf(fields)
	}
	return types.Null
}

func wholeType(digits string) types.DataType {
	if _, err := strconv.ParseInt(digits, 10, 64); err == nil {
		return types.Long
	}
	if precision := len(strings.TrimLeft(digits, "+-0")); precision <= types.MaxPrecision {
		return types.DecimalType{Precision: precision}
	}
	return types.Double
}

// structOf sorts fields by name, and merges those that share one.
func structOf(fields []types.StructField) types.DataType {
	slices.SortStableFunc(fields, func(a, b types.StructField) int { return strings.Compare(a.Name, b.Name) })
	merged := &types.StructType{}
	for _, field := range fields {
		if last := len(merged.Fields) - 1; last >= 0 && merged.Fields[last].Name == field.Name {
			merged.Fields[last].DataType = merge(merged.Fields[last].DataType, field.DataType)
		} else {
			merged.Fields = append(merged.Fields, field)
		}
	}
	return merged
}

func merge(a, b types.DataType) types.DataType {
	switch x, y := a.Kind(), b.Kind(); {
	case x == types.Struct && y == x:
		return structOf(slices.Concat(a.(*types.StructType).Fields, b.(*types.StructType).Fields))
	case x == types.Array && y == x:
		return &types.ArrayType{Element: merge(types.Children(a)[0], types.Children(b)[0]), ContainsNull: true}
	case a == b, x == types.Null, y == types.Null, x.IsNumeric() && y.IsNumeric():
		common, _ := types.Common(a, b)
		return common
	}
	return str
}

// settle makes strings of what was always null, and drops empty structs, for which it gives nil.
func settle(t types.DataType) types.DataType {
	switch t := t.(type) {
	case *types.ArrayType:
		if element := settle(t.Element); element != nil {
			return &types.ArrayType{Element: element, ContainsNull: true}
		}
		return nil
	case *types.StructType:
		var fields []types.StructField
		for _, field := range t.Fields {
			if field.DataType = settle(field.DataType); field.DataType != nil {
				fields = append(fields, field)
			}
		}
		if fields == nil {
			return nil
		}
		return &types.StructType{Fields: fields}
	}
	if t == types.Null {
		return str
	}
	return t
}

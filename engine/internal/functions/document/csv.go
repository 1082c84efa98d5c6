package document

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"gospark/engine/internal/column"
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

func checkCSV(function string, args []expr.Expr, t types.DataType) error {
	if t.Kind() != types.Struct && function == "from_csv" {
		return sqlerr.New("INVALID_SCHEMA.NON_STRUCT_TYPE", "The schema of `from_csv` should be a struct, not %s.", types.SQLName(t))
	}
	if t.Kind() != types.Struct {
		return expr.UnexpectedInput(function, args, 0, "STRUCT")
	}
	for _, field := range types.Children(t) {
		if field.Kind().IsNested() || field == types.Binary {
			return sqlerr.Unsupported("a field of the type %s in %s", types.SQLName(field), function)
		}
	}
	return refuseIntervals(function, t)
}

// splitLine gives the fields of a line. One whose quotes don't enclose all of it stays as written.
func (o *options) splitLine(line string) []string {
	var fields []string
	for more := true; more; {
		content, size := o.unquote(line)
		field, rest, found := strings.Cut(line[size:], o.separator)
		if size > 0 && strings.TrimSpace(field) == "" {
			field = content
		} else {
			field = line[:size] + field
		}
		fields, line, more = append(fields, field), rest, found
	}
	return fields
}

// unquote reads the text in quotes that s begins with, if it does.
func (o *options) unquote(s string) (content string, size int) {
	if !strings.HasPrefix(s, o.quote) {
		return "", 0
	}
	var out []byte
	for at := 1; at < len(s); at++ {
		if s[at] == o.escape[0] && at+1 < len(s) && (s[at+1] == o.quote[0] || s[at+1] == o.escape[0]) {
			at++
		} else if s[at] == o.quote[0] {
			return string(out), at + 1
		}
		out = append(out, s[at])
	}
	return string(out), len(s)
}

func (o *options) parseField(s string, t types.DataType) (types.Value, bool) {
	switch {
	case s == o.null || s == "":
		return nil, true
	case t == str:
		return s, true
	case t == types.Boolean:
		return strings.EqualFold(s, "true"), strings.EqualFold(s, "true") || strings.EqualFold(s, "false")
	}
	return o.parseScalar(s, t)
}

func fromCSV(o *options, call *expr.Call) define.Body {
	schema := call.Type().(*types.StructType)
	corrupt := o.corruptField(schema)
	return define.Rows(func(out *column.Builder, args []*column.Vector, row int) (err error) {
		line := args[0].StringAt(row)
		texts, values := o.splitLine(line), make([]types.Value, len(schema.Fields))
		if corrupt >= 0 && corrupt <= len(texts) {
			texts = slices.Insert(texts, corrupt, "")
		}
		fits := len(texts) == len(values)
		for i, s := range texts[:min(len(texts), len(values))] {
			if parsed, ok := o.parseField(s, schema.Fields[i].DataType); ok {
				values[i] = parsed
			} else {
				fits = false
			}
		}
		var result types.Value = values
		if !fits {
			result, err = o.malformed(line, schema, values)
		}
		out.AppendValue(result)
		return err
	})
}

func toCSV(o *options, _ *expr.Call) define.Body {
	escaper := strings.NewReplacer(o.quote, o.escape+o.quote, o.escape, o.escape+o.escape)
	special := "\r\n" + o.quote
	var written []byte
	return define.Append(func(out []byte, args []*column.Vector, row int) (_ []byte, err error) {
		flat, at := args[0].Locate(row)
		for i, field := range flat.Children {
			if i > 0 {
				out = append(out, o.separator...)
			}
			if field.IsNull(at) {
				out = append(out, o.null...)
				continue
			}
			if written, err = o.appendText(written[:0], field, at); err != nil {
				return nil, err
			}
			s := bytes.TrimFunc(written, func(r rune) bool { return r <= ' ' })
			if len(s) == 0 || bytes.Contains(s, []byte(o.separator)) || bytes.ContainsAny(s, special) {
				s = []byte(o.quote + escaper.Replace(string(s)) + o.quote)
			}
			out = append(out, s...)
		}
		return out, nil
	})
}

func inferCSV(o *options, line string) (types.DataType, error) {
	schema := &types.StructType{}
	for i, s := range o.splitLine(line) {
		schema.Fields = append(schema.Fields, types.StructField{Name: "_c" + strconv.Itoa(i), DataType: o.inferField(s), Nullable: true})
	}
	return schema, nil
}

func (o *options) inferField(s string) types.DataType {
	for _, t := range []types.DataType{types.Integer, types.Double, types.Date, types.Timestamp, types.Boolean} {
		switch parsed, ok := o.parseField(s, t); {
		case !ok || parsed == nil:
		case t == types.Double && strings.Trim(s[1:], "0123456789") == "" && s[0] != '.':
			return wholeType(s)
		case t != types.Date || o.formats[types.Date] != nil || len(s) == len("yyyy-MM-dd"):
			return t
		}
	}
	return str
}

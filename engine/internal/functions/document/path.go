package document

import (
	"slices"
	"strconv"
	"strings"

	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/types"
)

// step is .name, ['name'], [index] or [*] in a path.
type step struct {
	name  string
	index int
}

// The indexes of the steps that have none.
const (
	byName   = -1
	everyOne = -2
)

// parsePath gives ErrNull for a path that is malformed or matches nothing.
func parsePath(path string) ([]step, error) {
	path, ok := strings.CutPrefix(path, "$")
	var steps []step
	for ok && path != "" {
		next := step{index: byName}
		switch {
		case strings.HasPrefix(path, "['"):
			next.name, path, ok = strings.Cut(path[2:], "']")
			ok = ok && next.name != "" && next.name != "*" && !strings.ContainsAny(next.name, "'?")
		case strings.HasPrefix(path, "[*]"):
			next.index, path = everyOne, path[3:]
		case path[0] == '[':
			var digits string
			digits, path, ok = strings.Cut(path[1:], "]")
			index, err := strconv.ParseUint(digits, 10, 31)
			next.index, ok = int(index), ok && err == nil
		default:
			end := 1 + strings.IndexAny(path[1:]+".", ".[")
			next.name, ok = strings.TrimLeft(path[1:end], " "), path[0] == '.' && end > 1 && path[1] != '*'
			path = path[end:]
		}
		steps = append(steps, next)
	}
	if !ok {
		return nil, define.ErrNull
	}
	return steps, nil
}

// style is how the end of a path is written.
type style uint8

const (
	bare      style = iota // a string without its quotes
	quoted                 // as JSON
	flattened              // an array's elements without its brackets
)

// follow appends what path finds in v, and reports whether it found anything.
func (v value) follow(out []byte, path []step, s style) (_ []byte, found bool) {
	switch k := v[0].kind; {
	case len(path) == 0 && k == text && s == bare:
		return append(out, v[0].text...), true
	case len(path) == 0 && k == array && s == flattened:
		out, count := v.followEach(out, nil, s)
		return out, count > 0
	case len(path) == 0:
		return v.appendJSON(separate(out)), true
	case k == object && path[0].index == byName:
		for key, item := range v.items() {
			if !found && key == path[0].name && item[0].kind != null {
				out, found = item.follow(out, path[1:], s)
			}
		}
	case k == array && path[0].index == everyOne:
		return v.followAll(out, path[1:], s)
	case k == array && path[0].index != byName:
		if len(path) > 1 && path[1].index == everyOne {
			s = quoted
		}
		skip := path[0].index
		for _, item := range v.items() {
			if skip--; skip < 0 {
				return item.follow(out, path[1:], s)
			}
		}
	}
	return out, found
}

func (v value) followEach(out []byte, path []step, s style) (_ []byte, count int) {
	for _, item := range v.items() {
		var found bool
		if out, found = item.follow(out, path, s); found {
			count++
		}
	}
	return out, count
}

// followAll gathers the findings in an array, but the first [*] of a path leaves a lone one as it is.
func (v value) followAll(out []byte, path []step, s style) ([]byte, bool) {
	unwraps := s != quoted
	if len(path) > 0 && path[0].index == everyOne {
		path, s, unwraps = path[1:], flattened, false
	}
	findings, count := v.followEach(nil, path, max(s, quoted))
	switch {
	case unwraps && count == 0:
		return out, false
	case unwraps && count == 1:
		return append(separate(out), findings...), true
	}
	return append(append(append(separate(out), '['), findings...), ']'), count > 0
}

func getObject(*expr.Call, *eval.Env) (define.Body, error) {
	var r reader
	var findings []byte
	parse := define.Memo(parsePath)
	return define.Append2(func(out []byte, document, path string) ([]byte, error) {
		steps, err := parse(path)
		v, found := r.parse(document), false
		if err == nil && v != nil {
			findings, found = v.follow(findings[:0], steps, bare)
		}
		if !found {
			return nil, define.ErrNull
		}
		return append(out, findings...), nil
	}), nil
}

// outermost is the body of a function of a document's outermost array or object, which is NULL for any other.
func outermost(k kind, describe func(out *column.Builder, v value)) define.Body {
	return define.Prepare(func(*expr.Call, *eval.Env) (define.Body, error) {
		var r reader
		return define.Rows(func(out *column.Builder, args []*column.Vector, row int) error {
			v := r.parse(args[0].StringAt(row))
			if v == nil || v[0].kind != k {
				return define.ErrNull
			}
			describe(out, v)
			return nil
		}), nil
	})
}

func arrayLength(out *column.Builder, v value) {
	var length int64
	for range v.items() {
		length++
	}
	out.AppendInt(length)
}

func objectKeys(out *column.Builder, v value) {
	for key := range v.items() {
		out.Children[0].AppendString(key)
	}
	out.EndNested()
}

// tuple is json_tuple, a generator of one row for each.
type tuple struct{}

func (tuple) Name() string              { return "json_tuple" }
func (tuple) Class() expr.FunctionClass { return expr.GeneratorFunction }

// Bind implements expr.Function.
func (t tuple) Bind(args []expr.Expr) (expr.Signature, error) {
	if err := expr.CheckArgCount(t.Name(), args, 2, expr.Unbounded); err != nil {
		return expr.Signature{}, err
	}
	if slices.ContainsFunc(args, func(arg expr.Expr) bool { return arg.Type() != str }) {
		return expr.Signature{}, expr.Mismatch("NON_STRING_TYPE", t.Name(), args, "All the arguments should be strings.")
	}
	columns := &types.StructType{}
	for i := range args[1:] {
		columns.Fields = append(columns.Fields, types.StructField{Name: "c" + strconv.Itoa(i), DataType: str, Nullable: true})
	}
	return expr.Signature{Result: columns}, nil
}

// NewGenerator implements eval.Generator.
func (tuple) NewGenerator(call *expr.Call, _ *eval.Env) (eval.GeneratorKernel, error) {
	var r reader
	return func(args []*column.Vector, rows int, s *column.Scratch) (eval.Generated, error) {
		out := column.NewBuilder(call.Type())
		for row := range rows {
			var v value
			if !args[0].IsNull(row) {
				v = r.parse(args[0].StringAt(row))
			}
			for i, name := range args[1:] {
				out.Children[i].AppendValue(v.field(name, row))
			}
			out.EndNested()
		}
		return eval.Generated{Parents: s.Sequence(0, rows), Columns: out.Vector().Children}, nil
	}, nil
}

// field gives the text of the last field of that name that is not null.
func (v value) field(names *column.Vector, row int) (found types.Value) {
	if v == nil || v[0].kind != object || names.IsNull(row) {
		return nil
	}
	for key, item := range v.items() {
		if key == names.StringAt(row) && item[0].kind != null {
			found = item.String()
		}
	}
	return found
}

package typed

import (
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/parser"
	"gospark/plans/types"
)

// Recipe is all that a Func, a UDF or an Aggregator has besides the user's own funcs and values, which are its parts.
// From both, a worker on another machine makes it again.
type Recipe struct {
	Name      string
	Operation logical.Operation
	// Paired is a Func's.
	Paired bool
	// Batched, Reducer and Columns are a UDF's and an Aggregator's.
	Batched, Reducer bool
	Columns          []string
	// Rows is the schema, in DDL, of results that are Rows.
	Rows string
}

func ddlOf(rows *types.StructType) string {
	if rows == nil {
		return ""
	}
	return rows.ToDDL()
}

func (r Recipe) rows() (*types.StructType, error) {
	if r.Rows == "" {
		return nil, nil
	}
	return parser.Schema(r.Rows)
}

// Recipe takes the func apart.
func (f *Func) Recipe() (_ Recipe, parts []any) {
	return Recipe{Name: f.name, Operation: f.operation, Paired: f.paired, Rows: ddlOf(f.rows)}, []any{f.Func}
}

// Recipe implements Function.
func (f *UDF) Recipe() (_ Recipe, parts []any) {
	return Recipe{Name: f.name, Batched: f.batched}, []any{f.Func}
}

// Recipe implements Function.
func (a *Aggregator) Recipe() (_ Recipe, parts []any) {
	if a.isReducer() {
		return Recipe{Name: a.step.name, Reducer: true, Columns: a.columns, Rows: ddlOf(a.rows)}, []any{a.step.Func}
	}
	if parts = []any{a.start, a.step.Func, a.merge.Func}; a.finishes() {
		parts = append(parts, a.finish.Func)
	}
	return Recipe{Name: a.name}, parts
}

// Func puts a func together again.
func (r Recipe) Func(parts []any) (*Func, error) {
	if r.Paired {
		return NewPairFunc(r.Name, r.Operation, Given{Func: parts[0]})
	}
	f, err := NewFunc(r.Name, r.Operation, Given{Func: parts[0]})
	if err == nil {
		f.rows, err = r.rows()
	}
	return f, err
}

// UDF puts a UDF together again, given its ResultType.
func (r Recipe) UDF(parts []any, result types.DataType) (*UDF, error) {
	if r.Batched {
		return NewBatchUDF(r.Name, parts[0], result)
	}
	return NewUDF(r.Name, parts[0])
}

// Aggregator puts an Aggregator together again.
func (r Recipe) Aggregator(parts []any) (*Aggregator, error) {
	if r.Reducer {
		rows, err := r.rows()
		if err != nil {
			return nil, err
		}
		return NewReducer(r.Name, Given{Func: parts[0]}, r.Columns, rows)
	}
	return NewUDAF(r.Name, parts[0], Given{Func: parts[1]}, Given{Func: parts[2]}, Given{Func: append(parts, nil)[3]})
}

// ResultType implements Function.
func (f *UDF) ResultType() types.DataType { return f.result }

// ResultType implements Function.
func (a *Aggregator) ResultType() types.DataType { return a.result.Type() }

// IsDeterministic reports whether calls with the same arguments may be merged, repeated and moved.
func (f *UDF) IsDeterministic() bool { return !f.nondeterministic }

// Bound gives the resolved call of a function, with the casts that its arguments need.
func Bound(f Function, args []expr.Expr) (*expr.Call, error) {
	signature, err := f.Bind(args)
	if err != nil {
		return nil, err
	}
	call := &expr.Call{Function: f, Signature: signature}
	for i, arg := range args {
		if to := signature.Params[i]; to != nil {
			arg = &expr.Cast{Child: arg, To: to, Implicit: true}
		}
		call.Args = append(call.Args, arg)
	}
	return call, nil
}

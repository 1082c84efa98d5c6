// Package document holds the functions on JSON and CSV text. It may import
// define, files/format, timeformat, calendar, cast, decimal, column, eval and plans.
package document

import (
	"errors"
	"strings"

	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/parser"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

const str = types.String

// Definitions lists the functions on JSON and CSV.
func Definitions() []define.Definition {
	keys := &types.ArrayType{Element: str, ContainsNull: true}
	return []define.Definition{
		define.New("get_json_object", "json, 'path", "returns what a path such as '$.items[0].name' finds, as text, or NULL.",
			define.Takes(define.Exactly(str), define.Exactly(str)).Gives(str, define.Prepare(getObject)).Nullable().NeverFails()),
		define.New("json_tuple", "json, 'fields...", "gives a row with a column of text for each named field of an object.", tuple{}),
		define.New("json_array_length", "json", "counts the elements of the outermost array, or gives NULL.",
			define.Takes(define.Exactly(str)).Gives(types.Integer, outermost(array, arrayLength)).Nullable().NeverFails()),
		define.New("json_object_keys", "json", "lists the keys of the outermost object, or gives NULL.",
			define.Takes(define.Exactly(str)).Gives(keys, outermost(object, objectKeys)).Nullable().NeverFails()),
		define.New("from_json", "json, 'schema, 'options?", "parses JSON as a struct, an array or a map; what does not fit is NULL.",
			parsing(fromJSON, checkJSONSchema).Nullable()),
		define.New("to_json", "col, 'options?", "writes a struct, an array or a map as JSON.", writing(toJSON, checkJSONValue)),
		define.New("schema_of_json", "'json, 'options?", "returns the type of a constant JSON text, in DDL.", inferring(inferJSON)),
		define.New("from_csv", "csv, 'schema, 'options?", "parses a line of CSV as a struct; what does not fit is NULL.", parsing(fromCSV, checkCSV)),
		define.New("to_csv", "col, 'options?", "writes a struct as a line of CSV.", writing(toCSV, checkCSV)),
		define.New("schema_of_csv", "'csv, 'options?", "returns the type of a constant line of CSV, in DDL.", inferring(inferCSV)),
	}
}

// typeCheck refuses a type that a format cannot hold.
type typeCheck func(function string, args []expr.Expr, t types.DataType) error

// withOptions reads the options at that position, when the call is bound and again for each task.
func withOptions(position int, params define.Params, body func(*options, *expr.Call) define.Body) *define.Function {
	return params.Optional(1).Gives(str, define.Prepare(func(call *expr.Call, env *eval.Env) (define.Body, error) {
		o, err := readOptions(call.Function.Name(), call.Args[position:], env.TimeZone)
		if err != nil {
			return define.Body{}, err
		}
		return body(o, call), nil
	})).Folds(position).Check(func(name string, args []expr.Expr, _ *expr.Signature) error {
		_, err := readOptions(name, args[position:], nil)
		return err
	}).Spelled(func(name string, args []string) string {
		if name == "from_json" && len(args) > 1 && strings.HasPrefix(strings.ToUpper(args[1]), "MAP<") {
			return "entries"
		}
		return define.CallText(name, args[:min(1, len(args))])
	})
}

func parsing(body func(*options, *expr.Call) define.Body, check typeCheck) *define.Function {
	return withOptions(2, define.Takes(define.Exactly(str), define.Any, define.Any), body).Folds(1).
		Check(func(name string, args []expr.Expr, signature *expr.Signature) error {
			ddl, ok := define.Literal[string](args[1])
			if !ok {
				return sqlerr.New("INVALID_SCHEMA.NON_STRING_LITERAL", "The schema %s should be a constant string.", expr.Quote(args[1]))
			}
			schema, err := parseSchema(ddl)
			if err != nil {
				return err
			}
			signature.Result = types.AsNullable(schema)
			return check(name, args, schema)
		})
}

// parseSchema reads a type, or a list of fields.
func parseSchema(ddl string) (types.DataType, error) {
	if t, err := parser.DataType(ddl); err == nil {
		return t, nil
	}
	schema, err := parser.Schema(ddl)
	if failure, ok := errors.AsType[*sqlerr.Error](err); ok && failure.Condition == "UNSUPPORTED_DATATYPE" {
		failure.Condition = "PARSE_SYNTAX_ERROR"
	}
	return schema, err
}

func writing(body func(*options, *expr.Call) define.Body, check typeCheck) *define.Function {
	return withOptions(1, define.Takes(define.Any, define.Any), body).Nullable().
		Check(func(name string, args []expr.Expr, _ *expr.Signature) error { return check(name, args, args[0].Type()) })
}

func inferring(infer func(*options, string) (types.DataType, error)) *define.Function {
	return withOptions(1, define.Takes(define.Exactly(str), define.Any), func(o *options, _ *expr.Call) define.Body {
		return define.Try1(func(document string) (string, error) {
			t, err := infer(o, document)
			if err != nil {
				return "", err
			}
			return types.SQLName(t), nil
		})
	}).Constant(0).Check(func(name string, args []expr.Expr, _ *expr.Signature) error {
		if _, ok := define.Literal[string](args[0]); !ok {
			return expr.Mismatch("UNEXPECTED_NULL", name, args, "The text may not be NULL.")
		}
		return nil
	})
}

package functions

import (
	"cmp"
	"os"
	"os/user"

	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// sessionDefinitions lists the functions that tell of the session or the task, and those that end it.
func sessionDefinitions() []define.Definition {
	fixed := func(read func() string) *define.Function {
		return define.Macro(0, 0, func([]expr.Expr) (expr.Expr, error) { return define.Text(read()), nil })
	}
	return []define.Definition{
		define.New("current_catalog", "", "returns spark_catalog, the only catalog.", fixed(func() string { return "spark_catalog" })),
		define.New("current_schema current_database", "", "returns default, the only database.",
			fixed(func() string { return "default" }).Spelled(define.As("current_schema"))),
		define.New("current_user user session_user", "", "returns the name of the user who runs the session.", fixed(userName)),
		define.New("spark_partition_id", "", "returns the number of the row's partition.", counting(types.Integer, 0, 0).Shouted()),
		define.New("monotonically_increasing_id", "", "numbers the rows of each partition from 2^33 times the partition's number.", counting(types.Long, 33, 1)),
		define.New("raise_error", "'message", "fails with message.",
			define.Takes(types.String).Gives(types.Null, define.Rows(raise)).Lenient().Nullable().Spelled(func(name string, args []string) string {
				return name + "(USER_RAISED_EXCEPTION, " + define.CallText("map", append([]string{"errorMessage"}, args...)) + ")"
			})),
		define.New("assert_true", "condition, 'message?", "returns NULL where condition is true, and fails elsewhere.", define.Macro(1, 2, assertTrue)),
	}
}

func userName() string {
	name := os.Getenv("USER")
	if account, err := user.Current(); err == nil {
		name = account.Username
	}
	return cmp.Or(os.Getenv("SPARK_USER"), name)
}

// counting starts at the partition's number, shifted left, and goes up by step with each row.
func counting(t types.Kind, shift int, step int64) *define.Function {
	return define.Takes().Gives(t, define.Vectors(func(_ *expr.Call, env *eval.Env) (eval.Kernel, error) {
		next := int64(env.Partition) << shift
		return func(_ []*column.Vector, rows int, s *column.Scratch) (*column.Vector, error) {
			values := column.Alloc[int64](s, rows)
			for row := range values {
				values[row], next = next, next+step
			}
			return column.Of(t, values, nil, s), nil
		}, nil
	})).Volatile().NeverFails()
}

func raise(_ *column.Builder, args []*column.Vector, row int) error {
	return sqlerr.New("USER_RAISED_EXCEPTION", "%s", types.Format(args[0].Value(row), types.String, nil))
}

func assertTrue(args []expr.Expr) (expr.Expr, error) {
	if len(args) == 1 {
		return expr.CallNamed("assert_true", args[0], define.Text("'"+expr.SQL(args[0])+"' is not true!")), nil
	}
	return expr.CallNamed("if", args[0], expr.NewLiteral(nil, types.Null), expr.CallNamed("raise_error", args[1])), nil
}

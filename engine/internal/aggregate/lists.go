package aggregate

import (
	"strings"

	"gospark/engine/internal/column"
	"gospark/engine/internal/functions/define"
	"gospark/engine/internal/memory"
	"gospark/engine/internal/sorting"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

func listDefinitions() []define.Definition {
	return []define.Definition{
		define.New("collect_list array_agg", "col", "returns an array of the values of col that are not NULL.", listing("collect_list", false)),
		define.New("collect_set", "col", "returns an array of the distinct values of col that are not NULL.", listing("collect_set", true)),
		define.New("listagg string_agg", "col, 'delimiter?", "returns the values of col joined by delimiter.", &function{
			least: 1, most: expr.Unbounded, constants: []int{1}, bind: bindJoin, start: startJoin,
			spell: func(name string, args []string) string {
				plain, within := spellWithinGroup(args)
				if within != "" {
					name = "listagg"
				}
				return define.CallText(name, append(plain, "NULL")[:2]) + within
			},
		}),
		define.New("mode", "col, 'deterministic?", "returns the most frequent value of col, the least of them if several tie.", &function{
			least: 1, most: 2, constants: []int{1}, bind: bindMode, start: startMode, spell: spellMode,
		}),
		define.New("approx_count_distinct", "col, 'rsd?", "returns the number of distinct values of col, exactly.", &function{
			least: 1, most: 2, constants: []int{1},
			spell: func(name string, args []string) string { return define.CallText(name, args[:1]) },
			bind: func(name string, args []expr.Expr) (expr.Signature, error) {
				_, err := castTo(name, args[1:], types.Double)
				return expr.Signature{Result: types.Long}, err
			},
			start: collecting{args: []int{0}, distinct: true, finish: func(result *column.Builder, _ []*column.Vector, rows []int32) error {
				result.AppendInt(int64(len(rows)))
				return nil
			}}.start,
		}),
	}
}

func listing(spelling string, distinct bool) *function {
	return &function{
		least: 1, most: 1,
		spell: func(_ string, args []string) string { return define.CallText(spelling, args) },
		bind: func(name string, args []expr.Expr) (expr.Signature, error) {
			if distinct && types.Contains(args[0].Type(), types.Map) {
				return expr.Signature{}, expr.Mismatch("UNSUPPORTED_INPUT_TYPE", name, args, "The input of `%s` can't hold a MAP.", name)
			}
			return expr.Signature{Result: &types.ArrayType{Element: args[0].Type()}}, nil
		},
		start: collecting{args: []int{0}, distinct: distinct}.start,
	}
}

// spellWithinGroup separates the texts of a call's arguments from that of its WITHIN GROUP clause, if it has one.
func spellWithinGroup(args []string) (plain []string, clause string) {
	count := len(args)
	for count > 0 && (strings.HasSuffix(args[count-1], " NULLS FIRST") || strings.HasSuffix(args[count-1], " NULLS LAST")) {
		count--
	}
	if count < len(args) {
		clause = " WITHIN GROUP (ORDER BY " + strings.Join(args[count:], ", ") + ")"
	}
	return args[:count:count], clause
}

// shortOrder drops what a sort order need not say.
var shortOrder = strings.NewReplacer(" ASC NULLS FIRST", "", " ASC NULLS LAST", "", " NULLS FIRST", "", " NULLS LAST", "")

func bindJoin(name string, args []expr.Expr) (expr.Signature, error) {
	plain, _ := splitWithinGroup(args)
	if err := expr.CheckArgCount(name, plain, 1, 2); err != nil {
		return expr.Signature{}, err
	}
	params, err := castTo(name, plain, types.String, types.Binary)
	if err != nil {
		return expr.Signature{}, err
	}
	return expr.Signature{Params: params, Result: params[0], Nullable: true}, nil
}

func startJoin(call *expr.AggregateCall, arena *memory.Arena) Accumulator {
	plain, order := splitWithinGroup(call.Args)
	c := collecting{order: order}
	for i := range call.Args {
		c.args = append(c.args, i)
	}
	c.finish = func(result *column.Builder, columns []*column.Vector, rows []int32) error {
		if len(rows) == 0 {
			result.AppendNull()
			return nil
		}
		var joined strings.Builder
		for i, row := range rows {
			if i > 0 && len(plain) == 2 && !columns[1].IsNull(int(row)) {
				joined.WriteString(columns[1].StringAt(int(row)))
			}
			joined.WriteString(columns[0].StringAt(int(row)))
		}
		result.AppendString(joined.String())
		return nil
	}
	return c.start(call, arena)
}

func bindMode(name string, args []expr.Expr) (expr.Signature, error) {
	if len(args) == 2 && isSortOrder(args[1]) {
		return expr.Signature{}, sqlerr.New("INVALID_WITHIN_GROUP_EXPRESSION.WRONG_NUM_ORDERINGS", "`mode` takes an argument or WITHIN GROUP, not both.")
	}
	_, err := castTo(name, args[1:], types.Boolean)
	return expr.Signature{Result: args[0].Type(), Nullable: true}, err
}

func spellMode(name string, args []string) string {
	if len(args) == 2 && args[1] == "true" {
		return name + "() WITHIN GROUP (ORDER BY " + args[0] + " DESC)"
	}
	plain, within := spellWithinGroup(args[:1])
	// Spark's name for the column gives the opposite direction.
	if ascending, descending := strings.CutSuffix(shortOrder.Replace(within), " DESC)"); descending {
		within = ascending + ")"
	} else if within != "" {
		within = strings.TrimSuffix(ascending, ")") + " DESC)"
	}
	return define.CallText(name, plain) + within
}

func startMode(call *expr.AggregateCall, arena *memory.Arena) Accumulator {
	order := sorting.Order{{}}
	if within, ok := call.Args[0].(*expr.SortOrder); ok {
		order[0] = within
	}
	return collecting{args: []int{0}, order: order, finish: func(result *column.Builder, columns []*column.Vector, rows []int32) error {
		best, bestCount := 0, 0
		for start, end := 0, 0; start < len(rows); start = end {
			for end < len(rows) && column.Compare(columns[0], int(rows[start]), columns[0], int(rows[end])) == 0 {
				end++
			}
			if end-start > bestCount {
				best, bestCount = int(rows[start]), end-start
			}
		}
		if bestCount == 0 {
			result.AppendNull()
		} else {
			result.AppendRow(columns[0], best)
		}
		return nil
	}}.start(call, arena)
}

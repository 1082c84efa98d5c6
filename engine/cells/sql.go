package cells

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"gospark/engine"
	"gospark/engine/host"
)

// wholeResultRows bounds a table that is shown whole, since it is built in memory.
const wholeResultRows = 10_000

// SQLResult shows a query's first rows, and all that a statement such as DESCRIBE says.
func SQLResult(statement engine.SQLStatement, df engine.DataFrame) host.Bundle {
	if slices.Contains([]string{"explain", "set", "show", "describe", "desc"}, keywordOf(statement)) {
		return plain(WholeResult(statement, df))
	}
	return df.MIMEBundle()
}

// WholeResult is a statement's result with whole values, as a .sql file shows it.
func WholeResult(statement engine.SQLStatement, df engine.DataFrame) string {
	if keywordOf(statement) == "explain" {
		return df.Collect()[0].GetString(0)
	}
	return df.ShowString(wholeResultRows, math.MaxInt32)
}

func keywordOf(statement engine.SQLStatement) string {
	rest := strings.TrimLeftFunc(statement.Text, unicode.IsLetter)
	return strings.ToLower(strings.TrimSuffix(statement.Text, rest))
}

// SQL is %%sql: it runs each statement, and shows its result.
func SQL(script string) { showSQL(engine.SplitSQL(script)) }

// KeepSQL is %%sql with a name: it returns the last result in place of showing it.
func KeepSQL(script string) engine.DataFrame {
	statements := engine.SplitSQL(script)
	showSQL(statements[:len(statements)-1])
	return Spark().SQL(statements[len(statements)-1].Text)
}

func showSQL(statements []engine.SQLStatement) {
	for _, statement := range statements {
		if df := Spark().SQL(statement.Text); len(df.Columns()) > 0 {
			show(SQLResult(statement, df))
		}
	}
}

// SQLFile runs the text of a .sql file.
func SQLFile(script string) {
	for _, statement := range engine.SplitSQL(script) {
		if df := Spark().SQL(statement.Text); len(df.Columns()) > 0 {
			show(plain(WholeResult(statement, df) + "\n"))
		}
	}
}

package session

import (
	"context"
	"errors"
	"go/token"
	"math"
	"slices"
	"strings"
	"unicode"

	"gospark/engine"
	"gospark/interp"
)

// wholeResultRows bounds a table that is shown whole, since it is built in memory.
const wholeResultRows = 10_000

// runSQLCell is %%sql.
func (s *Session) runSQLCell(ctx context.Context, c call) (result Bundle, err error) {
	name := c.argument
	if name != "" && !token.IsIdentifier(name) {
		return nil, c.failure(usageError, "usage: "+c.magic.usage()+", with the SQL on the lines below")
	}
	script := Cell{Name: c.Name, Source: strings.Join(c.lines[1:], "\n"), FirstLine: c.FirstLine + 1}
	statements := engine.SplitSQL(script.Source)
	if len(statements) == 0 {
		return nil, c.failure(usageError, "there is no SQL on the lines below %%sql")
	}
	for i, statement := range statements {
		if result != nil {
			s.out.Display(result)
		}
		keep := name != "" && i == len(statements)-1
		var df engine.DataFrame
		var shown Bundle
		err := s.runStatement(ctx, script, statement, func(rows engine.DataFrame) {
			if df = rows; !keep && len(df.Columns()) > 0 {
				shown = sqlResult(statement, df)
			}
		})
		if err != nil {
			return nil, err
		}
		if result = shown; keep {
			return nil, s.interp.Define(name, df)
		}
	}
	return result, nil
}

// sqlResult shows a query's first rows, and all that a statement such as DESCRIBE says.
func sqlResult(statement engine.SQLStatement, df engine.DataFrame) Bundle {
	if slices.Contains([]string{"explain", "set", "show", "describe", "desc"}, keywordOf(statement)) {
		return plain(wholeResult(statement, df))
	}
	return df.MIMEBundle()
}

func wholeResult(statement engine.SQLStatement, df engine.DataFrame) string {
	if keywordOf(statement) == "explain" {
		return df.Collect()[0].GetString(0)
	}
	return df.ShowString(wholeResultRows, math.MaxInt32)
}

func keywordOf(statement engine.SQLStatement) string {
	rest := strings.TrimLeftFunc(statement.Text, unicode.IsLetter)
	return strings.ToLower(strings.TrimSuffix(statement.Text, rest))
}

func (s *Session) runSQLFile(ctx context.Context, script Cell) error {
	for _, statement := range engine.SplitSQL(script.Source) {
		err := s.runStatement(ctx, script, statement, func(df engine.DataFrame) {
			if len(df.Columns()) > 0 {
				s.out.Text(wholeResult(statement, df) + "\n")
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// runStatement hands a statement's DataFrame to use, and makes a failure of
// either point into the script.
func (s *Session) runStatement(ctx context.Context, script Cell, statement engine.SQLStatement, use func(engine.DataFrame)) error {
	err := s.interp.Guard(ctx, func() { use(s.spark.SQL(statement.Text)) })
	cellError, failed := errors.AsType[*interp.Error](err)
	if !failed {
		return err
	}
	failure, at := newFailure(err), script.Locate(statement.Offset)
	at.Column = 0
	if sparkError, ok := cellError.Value.(*engine.Error); ok && sparkError.At.Text == statement.Text {
		failure.Message = strings.TrimSuffix(failure.Message, "\n"+sparkError.Pointer)
		at = script.Locate(statement.Offset + sparkError.At.Offset)
	}
	failure.Trace = append(failure.Trace, at)
	return failure
}

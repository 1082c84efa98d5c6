package session

import (
	"context"
	"errors"
	"go/token"
	"strings"

	"gospark/engine"
	"gospark/engine/cells"
	"gospark/interp"
)

// sqlOf returns the SQL of a call of %%sql.
func sqlOf(c call) (script Cell, statements []engine.SQLStatement, err error) {
	if c.argument != "" && !token.IsIdentifier(c.argument) {
		return script, nil, c.failure(usageError, "usage: "+c.magic.usage()+", with the SQL on the lines below")
	}
	script = Cell{Name: c.Name, Source: strings.Join(c.lines[1:], "\n"), FirstLine: c.FirstLine + 1}
	if statements = engine.SplitSQL(script.Source); len(statements) == 0 {
		return script, nil, c.failure(usageError, "there is no SQL on the lines below %%sql")
	}
	return script, statements, nil
}

// runSQLCell is %%sql.
func (s *Session) runSQLCell(ctx context.Context, c call) (result Bundle, err error) {
	script, statements, err := sqlOf(c)
	if err != nil {
		return nil, err
	}
	name := c.argument
	for i, statement := range statements {
		if result != nil {
			s.out.Display(result)
		}
		keep := name != "" && i == len(statements)-1
		var df engine.DataFrame
		var shown Bundle
		err := s.runStatement(ctx, script, statement, func(rows engine.DataFrame) {
			if df = rows; !keep && len(df.Columns()) > 0 {
				shown = cells.SQLResult(statement, df)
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

func (s *Session) runSQLFile(ctx context.Context, script Cell) error {
	for _, statement := range engine.SplitSQL(script.Source) {
		err := s.runStatement(ctx, script, statement, func(df engine.DataFrame) {
			if len(df.Columns()) > 0 {
				s.out.Text(cells.WholeResult(statement, df) + "\n")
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

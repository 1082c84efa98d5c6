package session

import (
	"strings"
	"sync"

	"gospark/engine"
	"gospark/engine/cells"
	"gospark/interp/assist"
)

// Completion offers matches in place of the text from its Start to the cursor.
type Completion = assist.Completion

// Match is one completion.
type Match = assist.Match

// Complete offers what can follow source, which ends at the cursor.
func (s *Session) Complete(source string) (completion Completion) {
	completion.Start = len(source)
	defer func() { _ = recover() }() // half-typed code must never end the session
	return s.complete(source)
}

func (s *Session) complete(source string) Completion {
	last, code := partAtEnd(source)
	switch {
	case strings.HasPrefix(last.word, "%") && len(last.lines) == 1 && strings.TrimLeft(last.lines[0], " \t") == last.word:
		return Completion{Matches: magicsLike(last.word), Start: len(source) - len(last.word)}
	case last.word == "!" || last.word == "%run":
		return assist.CompletePath(source, strings.LastIndexAny(source, " \t\n!\"'=<>")+1)
	case last.word == "%%sql" && len(last.lines) > 1:
		return assist.CompleteWord(source, s.sqlNames(last.source()))
	case last.holdsGo() || last.word == "%help":
		// The code and the source end alike.
		completion := s.assistant().Complete(code)
		completion.Start += len(source) - len(code)
		return completion
	}
	return Completion{Start: len(source)}
}

// Inspect describes the name at a byte offset; it is empty if there is none.
func (s *Session) Inspect(source string, offset int) string {
	defer func() { _ = recover() }() // as in Complete
	return s.inspect(source, offset)
}

func (s *Session) inspect(source string, offset int) string {
	last, code := partAtEnd(source[:offset])
	if last.holdsGo() || last.word == "%help" {
		return s.assistant().Inspect(code+source[offset:], len(code))
	}
	for _, m := range magics() {
		if m.word == last.word {
			return m.usage() + "\n\n" + m.summary
		}
	}
	return ""
}

// partAtEnd gives the part that source ends in, and all the Go up to there.
func partAtEnd(source string) (last *part, code string) {
	draft := NewDraft(source)
	var sources []string
	for _, p := range draft.parts {
		if p.holdsGo() || p == draft.last() {
			sources = append(sources, p.source())
		}
	}
	return draft.last(), strings.Join(sources, "\n")
}

// sqlNames gives the tables, the columns of those that the SQL mentions, and the functions.
func (s *Session) sqlNames(sql string) (names []Match) {
	sql = strings.ToLower(sql)
	_ = engine.Try(func() { // a view that no longer resolves only shortens the list
		for _, function := range s.spark.Catalog().ListFunctions() {
			names = append(names, Match{Text: function.Name, Kind: "function"})
		}
		for _, table := range s.spark.Catalog().ListTables() {
			names = append(names, Match{Text: table.Name, Kind: "table"})
			if !strings.Contains(sql, strings.ToLower(table.Name)) {
				continue
			}
			for _, column := range s.spark.Table("`" + strings.ReplaceAll(table.Name, "`", "``") + "`").Columns() {
				names = append(names, Match{Text: column, Kind: "column"})
			}
		}
	})
	return names
}

func magicsLike(word string) []Match {
	var matches []Match
	for _, m := range magics() {
		if strings.HasPrefix(m.word, word) {
			matches = append(matches, Match{Text: m.word, Kind: "magic"})
		}
	}
	return assist.Matching(matches, word)
}

func (s *Session) assistant() assist.Assistant {
	variables := sync.OnceValue(s.interp.Variables)
	return assist.Assistant{Interpreter: s.interp, Columns: func(name string) []string {
		for _, v := range variables() {
			if v.Name == name {
				return columnsOf(v.Value.Interface())
			}
		}
		return nil
	}}
}

// columnsOf gives the columns of a DataFrame or a Dataset, and nil for any
// other value, whose methods are the user's code.
func columnsOf(value any) (columns []string) {
	if frame, ok := value.(interface {
		Columns() []string
		SparkSession() *engine.SparkSession
	}); ok && !cells.IsNilPointer(value) {
		_ = engine.Try(func() { columns = frame.Columns() }) // a zero DataFrame has none
	}
	return columns
}

package session

import (
	"fmt"
	"go/scanner"
	"go/token"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"gospark/engine/cells"
	"gospark/interp"
)

// The tags are papermill's.
const (
	parametersTag = "parameters"
	injectedTag   = "injected-parameters"
)

// dropInjectedCells removes an earlier run's parameters, which would override this run's.
func (s *Script) dropInjectedCells() {
	s.Cells = slices.DeleteFunc(s.Cells, func(cell *ScriptCell) bool {
		injected := slices.Contains(cell.tags, injectedTag)
		if injected {
			s.notebook.Cells = slices.DeleteFunc(s.notebook.Cells, func(record *notebookCell) bool { return record == cell.record })
		}
		return injected
	})
}

// parameterCell writes the cell that assigns name=value pairs to the variables
// of the tagged cell, which has run. A value is data of its variable's type,
// never code.
func (s *Session) parameterCell(tagged *ScriptCell, parameters []string) (*ScriptCell, error) {
	variables, names := s.variablesAmong(identifiers(tagged.Source))
	var lines []string
	for _, parameter := range parameters {
		name, text, _ := strings.Cut(parameter, "=")
		i := slices.Index(names, name)
		if i < 0 {
			return nil, fmt.Errorf("--param %s: the parameters cell has no such variable; it has [%s]", name, strings.Join(names, ", "))
		}
		literal, err := literalOf(text, variables[i].Value.Type())
		if err != nil {
			return nil, fmt.Errorf("--param %s: cannot use %q as %s: %w", name, text, variables[i].Type, err)
		}
		lines = append(lines, name+" = "+literal)
	}
	return &ScriptCell{Cell: Cell{Name: "--param", Source: strings.Join(lines, "\n")}, tags: []string{injectedTag}}, nil
}

func (s *Session) variablesAmong(mentioned map[string]bool) (variables []interp.Variable, names []string) {
	for _, v := range s.interp.Variables() {
		if mentioned[v.Name] {
			variables, names = append(variables, v), append(names, v.Name)
		}
	}
	return variables, names
}

func identifiers(source string) map[string]bool {
	names := map[string]bool{}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), []byte(source), nil, 0)
	for {
		switch _, tok, text := s.Scan(); tok {
		case token.EOF:
			return names
		case token.IDENT:
			names[text] = true
		}
	}
}

func literalOf(text string, t reflect.Type) (string, error) {
	value, err := cells.ParseParameter(text, t)
	switch value := value.(type) {
	case string:
		return strconv.Quote(value), err
	case time.Duration:
		return fmt.Sprintf("%d // %s", value, value), err
	}
	return fmt.Sprint(value), err
}

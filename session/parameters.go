package session

import (
	"fmt"
	"go/scanner"
	"go/token"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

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
	mentioned := identifiers(tagged.Source)
	variables := slices.DeleteFunc(s.interp.Variables(), func(v interp.Variable) bool { return !mentioned[v.Name] })
	var names, lines []string
	for _, v := range variables {
		names = append(names, v.Name)
	}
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
	var value any
	var err error
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.String:
		return strconv.Quote(text), nil
	case t == reflect.TypeFor[time.Duration]():
		duration, err := time.ParseDuration(text)
		return fmt.Sprintf("%d // %s", duration, duration), err
	case t.Kind() == reflect.Bool:
		value, err = strconv.ParseBool(text)
	case zero.CanInt():
		value, err = strconv.ParseInt(text, 10, t.Bits())
	case zero.CanUint():
		value, err = strconv.ParseUint(text, 10, t.Bits())
	case zero.CanFloat():
		var number float64
		if number, err = strconv.ParseFloat(text, t.Bits()); math.IsNaN(number) || err == nil && math.IsInf(number, 0) {
			err = strconv.ErrRange
		}
		value = number
	default:
		return "", fmt.Errorf("a parameter is a string, a number, a bool or a time.Duration")
	}
	if detail, ok := err.(interface{ Unwrap() error }); ok {
		err = detail.Unwrap()
	}
	return fmt.Sprint(value), err
}

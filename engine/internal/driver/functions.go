package driver

import (
	"slices"
	"strings"

	"gospark/engine/host"
	"gospark/engine/internal/closure"
	"gospark/engine/internal/functions"
	"gospark/engine/internal/typed"
	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
)

// Register implements backend.Backend.
func (s *Session) Register(function expr.Function) {
	s.registered.Store(strings.ToLower(function.Name()), function)
}

func (a *analysis) function(name string) (expr.Function, bool) {
	if function, ok := a.registered.Load(name); ok {
		a.called = append(a.called, function.(expr.Function))
		return function.(expr.Function), true
	}
	return functions.Lookup(name)
}

// isReplaced reports whether another function has been registered under the name of this one.
func (s *Session) isReplaced(function expr.Function) bool {
	current, ok := s.registered.Load(strings.ToLower(function.Name()))
	return ok && current != function
}

func (s *Session) functionNames() []string { return s.listFunctions(true, true) }

func (s *Session) listFunctions(user, system bool) (names []string) {
	if system {
		names = functions.All()
	}
	if user {
		for name := range s.registered.Range {
			names = append(names, name.(string))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *Session) showFunctions(c *logical.ShowFunctions) logical.Plan {
	return listing("function", matching(s.listFunctions(c.User, c.System), c.Pattern))
}

func (s *Session) describeFunction(name string) (logical.Plan, error) {
	usage := "A Go func that was registered in this session."
	if _, registered := s.registered.Load(name); !registered {
		definition, ok := functions.Describe(name)
		if !ok {
			return nil, sqlerr.New("UNRESOLVED_ROUTINE", "Go-Spark has no function `%s`. SHOW FUNCTIONS lists those that it has.", name)
		}
		usage = definition.Usage(name) + " - " + definition.Doc
	}
	return listing("function_desc", []string{"Function: " + name, "Usage: " + usage}), nil
}

// closures says how this session's actions prepare Go funcs.
func (s *Session) closures() closure.Environment {
	resolver, _ := s.sink.(host.ClosureResolver)
	return closure.Environment{Resolver: resolver, Settings: s.config.Settings().Settings}
}

// prepareFuncs readies each Go func that an analyzed plan calls, and lifts those that can be.
func (s *Session) prepareFuncs(plan logical.Plan) (logical.Plan, *typed.Preparation) {
	funcs := typed.NewPreparation(s.closures())
	// Two mentions of one subquery must stay equal.
	prepared := map[logical.Plan]logical.Plan{}
	var prepare func(logical.Plan) logical.Plan
	prepare = func(plan logical.Plan) logical.Plan {
		if prepared[plan] == nil {
			prepared[plan] = logical.TransformUp(plan, func(node logical.Plan) logical.Plan { return funcs.Node(mapSubqueries(node, prepare)) })
		}
		return prepared[plan]
	}
	return prepare(plan), funcs
}

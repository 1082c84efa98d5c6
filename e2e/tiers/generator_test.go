package tiers_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

var (
	integerTypes = []string{"int8", "int16", "int32", "int64", "int", "uint8", "uint16", "uint32", "uint64"}
	floatTypes   = []string{"float32", "float64"}
	scalarTypes  = append(append([]string{"bool", "string", "bool", "string", "int64", "float64"}, integerTypes...), floatTypes...)
	resultTypes  = append([]string{"bool", "bool", "bool", "*int64", "*string", "Part", "*Part", "Out", "Out", "[]string"}, scalarTypes...)
)

// reads has, by type, the ways to get a value from the row in or from what harness.gos declares. Some can panic.
var reads = map[string][]string{
	"int8": {"in.I8"}, "int16": {"in.I16"}, "int32": {"in.I32", "in.Part.K", "in.Part.K", "in.Link.K"},
	"int64": {"in.I64", "in.I64", "in.J64", "in.J64", "limit", "*in.P", "orZero(in.P)", `in.M["a"]`, "codes[in.S]"},
	"int":   {"in.N", "in.N", "len(in.S)", "len(in.L)", "len(in.M)", "len(in.Bytes)"},
	"uint8": {"in.U8"}, "uint16": {"in.U16"}, "uint32": {"in.U32"}, "uint64": {"in.U64"},
	"float32": {"in.F32"}, "float64": {"in.F64", "in.G64", "in.Part.X", "rate", "in.Part.Scaled(2)", "shape.Scaled(in.F64)", "parts[in.I8].X"},
	"bool":     {"in.B", "in.P == nil", "in.Q != nil", "in.Link != nil", "in.L == nil"},
	"string":   {"in.S", "in.S", "in.T", "in.T", "in.Part.Name", "prefix", "*in.Q", "string(in.Bytes)"},
	"*int64":   {"in.P", "(*int64)(nil)"},
	"*string":  {"in.Q"},
	"Part":     {"in.Part", "*in.Link", "parts[in.I8]"},
	"*Part":    {"in.Link", "(*Part)(nil)"},
	"[]string": {"in.L", "names"},
	"Out":      {"(Out{})"},
}

// forms has, by type, expressions in which <t> stands for one of the type t, and <.> for one of its own.
var forms = map[string][]string{
	"integer": {
		"(<.> + <.>)", "(<.> - <.>)", "(<.> * <.>)", "(<.> / <.>)", "(<.> % <.>)", "(<.> / 7)", "(<.> % 10)", "(<.> * 100)", "(<.> + 1)",
		"(<.> & <.>)", "(<.> | <.>)", "(<.> ^ <.>)", "(<.> &^ <.>)", "(-<.>)", "(^<.>)", "(<.> * (3 - <.>))",
		"(<.> « <integer>)", "(<.> » <integer>)", "(<.> « 3)", "(<.> » 1)", "(<.> « (<uint8> & 15))",
		"T(<integer>)", "T(<integer>)", "T(<float>)", "min(<.>, <.>)", "max(<.>, <.>, 5)", "clamp(<.>, 2, 90)",
	},
	"float": {
		"(<.> + <.>)", "(<.> - <.>)", "T(<.> * <.>)", "(<.> / <.>)", "T(<.> * 0.1)", "(<.> / 3)", "(-<.>)",
		"T(<integer>)", "T(<float>)", "min(<.>, <.>)", "max(<.>, 0)", "clamp(<.>, -1, 1)",
	},
	"float64": {
		"math.Abs(<.>)", "math.Floor(<.>)", "math.Round(<.>)", "math.Sqrt(<.>)", "math.Log(<.>)", "math.Pow(<.>, <.>)", "math.Mod(<.>, <.>)",
		"math.Max(<.>, <.>)", "math.Min(<.>, <.>)", "first(strconv.ParseFloat(<string>, 64))", "math.Inf(<int>)", "math.NaN()", "double(<.>)",
	},
	"int": {
		"len(<string>)", "len(<[]string>)", "strings.Index(<string>, <string>)", "strings.Count(<string>, <string>)", "utf8.RuneCountInString(<string>)",
		"first(strconv.Atoi(<string>))", "cmp.Compare(<float64>, <float64>)", "strings.Compare(<string>, <string>)", "[3]int{1, <.>, 3}[<uint8> % 4]",
	},
	"int64": {"first(strconv.ParseInt(<string>, 10, 16))", "orZero(<*int64>)", "codes[<string>]", "in.M[<string>]", "checked(<.>)"},
	"uint8": {"<string>[0]", "<string>[<integer>]", "in.Bytes[1]"},
	"bool": {
		"(<.> && <.>)", "(<.> || <.>)", "(<.> && <.> || <.>)", "(!<.>)", "(<.> == <.>)", "<compare>", "<compare>", "<compare>", "<compare>",
		"(<float64> » 0.5)", "(<float64> «= 0)", "(<int64> » 3)", "(<uint64> « 9)", "(<Part> == <Part>)", "math.IsNaN(<float64>)", "math.IsInf(<float64>, <int>)",
		"strings.Contains(<string>, <string>)", "strings.HasPrefix(<string>, <string>)", "strings.HasSuffix(<string>, <string>)",
		"strings.EqualFold(<string>, <string>)", "slices.Contains(names, <string>)", "failed(strconv.Atoi(<string>))", "failed(strconv.ParseBool(<string>))",
		"(in.P != nil && *in.P » <int64>)", "(in.Link == nil || in.Link.X « <float64>)", "has(<string>)", "unicode.IsUpper(<int32>)",
	},
	"string": {
		"(<.> + <.>)", `(<.> + "é")`, "<.>[1:]", "<.>[:<int>]", "<.>[<int8>:<uint8>]", "strings.ToUpper(<.>)", "strings.ToLower(<.>)", "strings.TrimSpace(<.>)",
		"strings.Trim(<.>, <.>)", "strings.TrimPrefix(<.>, <.>)", `strings.ReplaceAll(<.>, <.>, "-")`, "strings.Repeat(<.>, 2)", "min(<.>, <.>)",
		"strconv.Itoa(<int>)", "strconv.FormatBool(<bool>)", "strconv.FormatInt(<int64>, 16)", "strconv.FormatFloat(<float64>, 'g', -1, 64)", "string(<int32>)",
		`fmt.Sprintf("%d%%%s %.2f %v %q", <integer>, <.>, <float>, <bool>, <.>)`, "<[]string>[0]", "<[]string>[<int8>]", `strings.Join(<[]string>, "+")`,
		"after(<.>, <.>)", "names[<uint8> % 3]",
	},
	"[]string": {"strings.Split(<string>, <string>)", `strings.Split(<string>, ",")`, "strings.Fields(<string>)", "[]string{<string>, <string>}"},
	"*int64":   {"new(<int64>)"},
	"*string":  {"new(<string>)"},
	"Part":     {"(Part{<int32>, <float64>, <string>})", "(Part{X: <float64>})", "renamed(<.>, <string>)"},
	"*Part":    {"new(<Part>)"},
	"Out":      {"(Out{<uint64>, <float32>, <*int64>, <Part>, <*Part>})"},
}

// generator writes funcs of a row, all of which can be lifted.
type generator struct {
	*rand.Rand
	locals map[string][]string
	count  int
}

func pick[T any](g *generator, among []T) T { return among[g.IntN(len(among))] }

func family(t string) string {
	switch {
	case strings.HasPrefix(t, "int"), strings.HasPrefix(t, "uint"):
		return "integer"
	case strings.HasPrefix(t, "float"):
		return "float"
	}
	return t
}

func (g *generator) expression(t string, depth int) string {
	switch t {
	case "integer":
		t = pick(g, integerTypes)
	case "float":
		t = pick(g, floatTypes)
	case "compare":
		operands := pick(g, append([]string{"string", "float64", "float64", "float32"}, integerTypes...))
		return "(" + g.expression(operands, depth) + pick(g, []string{" < ", " <= ", " > ", " >= ", " == ", " != "}) + g.expression(operands, depth) + ")"
	}
	if depth == 0 || g.IntN(5) == 0 {
		if g.locals[t] != nil && g.IntN(2) == 0 {
			return pick(g, g.locals[t])
		}
		return "(" + pick(g, reads[t]) + ")"
	}
	if g.IntN(12) == 0 {
		return g.fill("either(<bool>, <.>, <.>)", t, depth-1)
	}
	among := forms[family(t)]
	if forms[t] != nil && g.IntN(3) == 0 {
		among = forms[t]
	}
	return g.fill(pick(g, among), t, depth-1)
}

func (g *generator) fill(form, t string, depth int) string {
	operators := strings.NewReplacer("«", "<", "»", ">", "T(", t+"(")
	if family(t) == "integer" {
		operators = strings.NewReplacer("«", "<<", "»", ">>", "T(", t+"(")
	}
	var text strings.Builder
	for {
		before, rest, hasHole := strings.Cut(form, "<")
		if text.WriteString(operators.Replace(before)); !hasHole {
			return text.String()
		}
		var hole string
		hole, form, _ = strings.Cut(rest, ">")
		text.WriteString(g.expression(strings.Replace(hole, ".", t, 1), depth))
	}
}

// statement may return a value of the type result. It declares variables only at the top.
func (g *generator) statement(result string, depth int) string {
	inner := func() string { return g.statement(result, depth-1) }
	condition := func() string { return g.expression("bool", 2) }
	switch choice := g.IntN(20); {
	case depth > 0 && choice < 6:
		return fmt.Sprintf("if %s {\n%s\n}", condition(), inner())
	case depth > 0 && choice < 9:
		return fmt.Sprintf("if %s {\n%s\n} else {\n%s\n}", condition(), inner(), inner())
	case depth > 0 && choice < 11:
		return fmt.Sprintf("switch %s {\ncase 0, 1:\n%s\nfallthrough\ncase 2:\n%s\ndefault:\n%s\n}", g.expression("integer", 1), inner(), inner(), inner())
	case depth < 2 && choice < 6:
		return "return " + g.expression(result, 2)
	case depth < 2 && choice == 6:
		return pick(g, []string{`panic("refused")`, `panic(fmt.Errorf("bad row %d: %q", in.N, in.T))`})
	case choice%3 == 0:
		return g.fill(pick(g, []string{"in.Part.K += <int32>", "in.Part = <Part>", "in.S, in.T = in.T, <string>", "in.Part.Shift(<float64>)", "in.P = <*int64>"}), "", 1)
	}
	t := pick(g, scalarTypes)
	if g.locals[t] == nil {
		return pick(g, reads[t][:1]) + " = " + g.expression(t, 2)
	}
	return pick(g, g.locals[t]) + " = " + g.expression(t, 2)
}

func (g *generator) closure() string {
	result := pick(g, resultTypes)
	g.locals = map[string][]string{}
	lines := []string{"func(in In) " + result + " {"}
	for range g.IntN(3) {
		g.count++
		t, name := pick(g, []string{result, pick(g, scalarTypes)}), fmt.Sprint("v", g.count)
		lines = append(lines, name+" := "+g.expression(t, 2))
		g.locals[t] = append(g.locals[t], name)
	}
	for range g.IntN(3) {
		lines = append(lines, g.statement(result, 2))
	}
	return strings.Join(append(lines, "return "+g.expression(result, 3), "}"), "\n")
}

// reducer writes a func(a, b Totals) Totals that can become an aggregate.
func (g *generator) reducer() string {
	ordered := []string{"I8", "I64", "U16", "F32", "F64", "S"}
	if g.IntN(3) == 0 {
		test := fmt.Sprintf("a.%[1]s %[2]s b.%[1]s", pick(g, ordered), pick(g, []string{"<", "<=", ">", ">="}))
		return fmt.Sprintf("func(a, b Totals) Totals {\nif %s {\nreturn %s\n}", test, pick(g, []string{"a\n}\nreturn b", "b\n}\nreturn a"}))
	}
	general := []string{"", "a.# = b.#", "a.# = min(a.#, b.#)", "a.# = max(b.#, a.#)", "if b.# > a.# {\na.# = b.#\n}", "if a.# >= b.# {\na.# = b.#\n}"}
	numeric := append([]string{"a.# += b.#", "a.# = b.# + a.#", "a.# *= b.#"}, general...)
	integral := append([]string{"a.# |= b.#", "a.# ^= b.#", "a.# &= b.#"}, numeric...)
	lines := []string{"func(a, b Totals) Totals {"}
	for _, field := range []struct {
		name  string
		steps []string
	}{
		{"I8", integral}, {"I64", integral}, {"U16", integral}, {"U64", integral[:7]}, {"F32", numeric}, {"S", general}, {"P", general[:2]},
		{"F64", append([]string{"a.# = math.Max(a.#, b.#)", "a.# = math.Min(a.#, b.#)"}, numeric...)}, {"B", []string{"a.# = a.# && b.#", "a.# = a.# || b.#"}},
	} {
		lines = append(lines, strings.ReplaceAll(pick(g, field.steps), "#", field.name))
	}
	return strings.Join(append(lines, "return a", "}"), "\n")
}

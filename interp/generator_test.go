package interp_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var (
	seed     = flag.Uint64("seed", 1, "the seed of the generated programs")
	programs = flag.Int("programs", 150, "how many programs to generate")
)

// TestGeneratedProgramsBehaveAsCompiled puts all the programs in one file, so that Go compiles once.
func TestGeneratedProgramsBehaveAsCompiled(t *testing.T) {
	g := &generator{Rand: rand.New(rand.NewPCG(*seed, 0))}
	g.WriteString(prelude)
	for i := range *programs {
		g.program(i)
	}
	g.line("func main() {")
	for i := range *programs {
		g.line("run(%d, program%[1]d)", i)
	}
	g.line("}")
	path := filepath.Join(t.TempDir(), "generated.go")
	if err := os.WriteFile(path, []byte(g.String()), 0o644); err != nil {
		t.Fatal(err)
	}
	t.Run("interpreted", func(t *testing.T) { compareWithGo(t, path) })
	t.Run("native", func(t *testing.T) { compareNativeWithGo(t, path) })
	if t.Failed() {
		kept := filepath.Join(os.TempDir(), fmt.Sprintf("generated-%d.go", *seed))
		t.Log("the programs are in", kept, os.Rename(path, kept))
	}
}

// In the prelude, is keeps a constant from being folded. It also rounds each
// float operation, which Go may otherwise fuse.
const prelude = `package main

import "fmt"

type Meters int16
func (m Meters) String() string { return fmt.Sprint(int(m), "m") }
func (m Meters) Weigh() int { return int(m) * 2 }

type Record struct {
	n     int
	f     float32
	pair  [2]uint8
	label string
	inner struct{ m Meters; ok bool }
}
func (r Record) Weigh() int { r.n++; return r.n + len(r.label) }
func (r *Record) Grow(by int) { r.n += by }

type Weigher interface{ Weigh() int }

//go:noinline
func is[T any](value T) T { return value }
func swap[A, B any](a A, b B) (B, A) { return b, a }
func upTo(n int) func(func(int) bool) {
	return func(yield func(int) bool) { for i := 0; i < n && yield(i); i++ {} }
}
func guard(f func()) {
	defer func() { if value := recover(); value != nil { fmt.Print("!", value, " ") } }()
	f()
}
func run(number int, program func()) { fmt.Print(number, ": "); guard(program); fmt.Println() }
`

// generator writes programs whose behaviour Go fixes: expressions have no side
// effects, and at most one part of a statement can panic.
type generator struct {
	*rand.Rand
	strings.Builder
	labels int
	// loops are the labels of the loops that a branch may leave.
	loops []string
}

func (g *generator) line(format string, arguments ...any) {
	fmt.Fprintf(&g.Builder, format+"\n", arguments...)
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) program(number int) {
	s := &scope{
		generator: g, float: g.pick("float32", "float64"),
		sized: g.pick("int8", "int16", "int32", "int64", "uint", "uint8", "uint16", "uint32", "uint64", "uintptr", "Meters"),
	}
	s.types = []string{"int", "bool", "string", "Record", "any", "Weigher", s.sized, s.float, g.pick("complex64", "complex128")}
	g.line("func program%d() {", number)
	var names []string
	for _, t := range s.types {
		g.line("var %s_a, %[1]s_b %[1]s = %s, %s", t, s.literal(t), s.literal(t))
		names = append(names, t+"_a", t+"_b")
	}
	g.line("list, table, pointer := []int{1, 2, 3}, map[any]int{}, &Record{}")
	for range 6 {
		s.statement(3)
	}
	g.line("fmt.Printf(`%%v`, []any{%s, list, len(table), table[1], *pointer})\n}", strings.Join(names, ", "))
}

// scope is one program, which has two variables of each of its types.
type scope struct {
	*generator
	types        []string
	sized, float string
}

func (s *scope) integer() string { return s.pick("int", s.sized) }

func (s *scope) literal(t string) string {
	switch t {
	case "float32", "float64":
		return fmt.Sprintf("is[%s](%s)", t, s.pick("0", "0.1", "-2.5", "1e30", "16777217", "7/2"))
	case "complex64", "complex128":
		return fmt.Sprintf("is[%s](%s)", t, s.pick("0", "1i", "2-0.5i"))
	case "string":
		return s.pick(`is("")`, `is("a")`, `is("héé")`, `is("\xff!")`)
	case "bool":
		return s.pick("is(true)", "is(false)")
	case "Record":
		return fmt.Sprintf(`is(Record{n: %d, label: "r", pair: [2]uint8{1: 9}})`, s.IntN(3))
	case "any":
		return s.pick("any(nil)", "any(1)", `any("a")`, "any(Meters(1))")
	case "Weigher":
		return s.pick("Weigher(Meters(1))", "Weigher(Record{})")
	}
	return fmt.Sprintf("%s(is[uint64](%d))", t, []uint64{0, 1, 2, 7, 127, 128, 255, 1 << 15, 1 << 31, 1 << 63, 1<<64 - 1, s.Uint64()}[s.IntN(12)])
}

func (s *scope) variable(t string) string {
	if t == "int" && s.IntN(3) == 0 {
		return s.pick("Record_a.n", "pointer.n", "list[1]", "table[1]")
	}
	return t + s.pick("_a", "_b")
}

func (s *scope) expression(t string, depth int) string {
	if depth == 0 || s.IntN(5) == 0 {
		return s.pick(s.variable(t), s.variable(t), s.literal(t))
	}
	same, of := func() string { return s.expression(t, depth-1) }, func(other string) string { return s.expression(other, depth-1) }
	binary := func(operators ...string) string {
		return "(" + same() + " " + s.pick(operators...) + " " + same() + ")"
	}
	switch t {
	case "float32", "float64":
		return s.pick("is"+binary("+", "-", "*", "/"), "(-"+same()+")", t+"("+of(s.integer())+")", s.pick("min(", "max(")+same()+", "+same()+")")
	case "complex64", "complex128":
		return s.pick(binary("+", "-"), "(-"+same()+")")
	case "string":
		return s.pick("fmt.Sprintf(`%.9s`, "+binary("+")+")", "string(rune("+of("int")+"))", "string([]rune("+same()+"))", of("Record")+".label")
	case "bool":
		ordered, compared := s.pick(s.integer(), s.float, "string"), s.pick(s.types...)
		return s.pick(binary("&&", "||"), "(!"+same()+")",
			"("+of(ordered)+s.pick(" < ", " <= ", " > ", " >= ")+of(ordered)+")", "("+of(compared)+s.pick(" == ", " != ")+of(compared)+")")
	case "Record":
		return s.pick("(*pointer)", "(Record{n: "+of("int")+", label: "+of("string")+"})", "is("+same()+")")
	case "any":
		return "any(" + of(s.pick(s.types...)) + ")"
	case "Weigher":
		return "Weigher(" + s.pick(of("Record"), "Meters("+of("int")+")") + ")"
	}
	return s.pick(binary("+", "-", "*", "&", "|", "^", "&^"), "("+s.pick("-", "^")+same()+")", t+"("+of(s.integer())+")",
		"("+same()+s.pick(" << ", " >> ")+s.pick("3", "70", "(uint8("+of("int")+") % 70)")+")",
		"("+same()+s.pick(" / ", " % ")+s.pick("3", "("+same()+" | 1)")+")",
		t+"("+s.pick("len("+of("string")+")", of("Weigher")+".Weigh()", of("Record")+".pair[1]")+")")
}

func (s *scope) block(depth int) {
	for range 1 + s.IntN(3) {
		s.statement(depth - 1)
	}
}

func (s *scope) statement(depth int) {
	if depth > 0 && s.IntN(2) == 0 {
		s.compound(depth)
		return
	}
	t, integer := s.pick(s.types...), s.integer()
	switch s.IntN(12) {
	case 0:
		s.line("%s_a, %[1]s_b = %s", t, s.pick(t+"_b, "+t+"_a", "swap("+t+"_a, "+t+"_b)"))
	case 1:
		s.line("%s %s", s.variable(integer), s.pick("++", "--", "+= "+s.expression(integer, 2), "<<= 1"))
	case 2:
		s.line("list = append(list[:2], %s, len(list))", s.expression("int", 2))
	case 3:
		s.line("int_a, bool_a = table[%s]; table[any_b]++", s.expression("any", 1))
	case 4:
		s.line("%s", s.pick("pointer = &Record_a", "pointer = new(*pointer)", "pointer.Grow(int_b)", "Record_b.pair[int_a&1]++", "Record_a.inner.m--"))
	case 5:
		s.line("guard(func() { %s })", s.pick("int_a = list[int_b%5]", "string_a = string_b[int_a%4:]", "int_b = any_a.(int)",
			integer+"_a /= "+integer+"_b", "int_a <<= int8(int_b)"))
	case 6:
		if len(s.loops) > 0 {
			s.line("if %s { %s %s }", s.expression("bool", 2), s.pick("break", "continue"), s.pick(s.loops...))
		}
	case 7:
		s.line("fmt.Print(%s, ` `)", s.expression(t, 3))
	default:
		s.line("%s = %s", s.variable(t), s.expression(t, 3))
	}
}

func (s *scope) compound(depth int) {
	switch s.IntN(5) {
	case 0:
		s.line("if %s {", s.expression("bool", 2))
		s.block(depth)
		s.line("} else {")
	case 1:
		s.line("switch {\ncase %s, %s:", s.expression("bool", 1), s.expression("bool", 1))
		s.block(depth)
		s.line("%s\ndefault:", s.pick("", "fallthrough"))
	case 2:
		s.line("switch value := %s.(type) {\ncase int: int_a = value\ncase nil, string: any_b = value", s.expression("any", 1))
		s.block(depth)
		s.line("case Weigher: Weigher_a = value")
	case 3:
		outer := s.loops
		s.loops = nil
		s.line("func() {\ndefer func(n int) { int_b += n }(%s)", s.expression("int", 1))
		s.block(depth)
		s.line("}()")
		s.loops = outer
		return
	default:
		s.labels++
		label := fmt.Sprint("loop", s.labels)
		s.line("%s: for i := %s {\nif int_a += i; i > 9 { break %[1]s }", label, s.pick("0; i < 3; i++", "range 2", "range upTo(3)", `range "aé"`, "range list[:2]"))
		s.loops = append(s.loops, label)
		defer func() { s.loops = s.loops[:len(s.loops)-1] }()
	}
	s.block(depth)
	s.line("}")
}

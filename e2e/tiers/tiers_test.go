// Package tiers_test runs generated funcs lifted, native and interpreted, through Datasets, RDDs and UDFs.
package tiers_test

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"gospark/render"
	"gospark/session"
)

var (
	seed     = flag.Uint64("seed", 1, "the seed of the generated rows and funcs")
	closures = flag.Int("closures", 24, "how many funcs to generate")
)

//go:embed testdata/harness.gos
var harness string

type silence struct{}

func (silence) Write(session.Stream, string)             {}
func (silence) Display(session.Bundle)                   {}
func (silence) Screen() render.Screen                    { return render.Screen{} }
func (silence) Progress(session.Bundle)                  {}
func (silence) ReadLine(context.Context) (string, error) { return "", io.EOF }

func TestTiersAgree(t *testing.T) {
	s, err := session.New(session.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	run := func(name, source string) *session.Failure {
		_, failure := s.Execute(t.Context(), session.Cell{Name: name, Source: source}, silence{})
		return failure
	}
	if failure := run("harness", fmt.Sprintf("const seed = %d; %s", *seed, harness)); failure != nil {
		t.Fatal(failure.Text(false))
	}
	g := &generator{Rand: rand.New(rand.NewPCG(*seed, 0))}
	for i := range *closures {
		source := "check(" + g.closure() + ")"
		if i%6 == 5 {
			source = "checkReducer(" + g.reducer() + ")"
		}
		if failure := run(fmt.Sprint("func ", i), source); failure != nil {
			t.Errorf("%s\n%s", source, failure.Text(false))
		}
	}
}

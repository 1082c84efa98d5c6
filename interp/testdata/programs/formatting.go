package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"text/tabwriter"
	"time"
)

type Suit uint8

func (s Suit) String() string { return [...]string{"clubs", "hearts"}[s] }

type Card struct {
	Suit
	rank  int
	notes map[string]*float64
	_     [2]byte
}

type Money int64

func (m Money) Format(state fmt.State, verb rune) {
	fmt.Fprintf(state, "%c:%d.%02d", verb, int(m/100), int(m%100))
}
func (m Money) GoString() string { return "Money" }

type Box[K comparable, V any] struct{ Entries map[K]V }

type timeoutError struct{ after time.Duration }

func (e *timeoutError) Error() string        { return "timed out after " + e.after.String() }
func (e *timeoutError) Timeout() bool        { return true }
func (e *timeoutError) Is(target error) bool { return target == os.ErrDeadlineExceeded }

type several []error

func (s several) Error() string   { return fmt.Sprint(len(s), " errors") }
func (s several) Unwrap() []error { return s }

type handler func(string) error

func (h handler) Error() string { return "handler" }

func main() {
	card := Card{Suit: 1, rank: 12}
	fmt.Printf("%v %d %#v %T\n", card, struct{ S Suit }{1}, card, &card)
	fmt.Printf("%v %s %8d\n", Money(1205), []Money{1}, Money(7))
	fmt.Printf("%T %T %T\n", Box[string, []Card]{}, Box[Suit, func(...int) (a, b error)]{}, make(chan<- (<-chan any)))
	fmt.Printf("%T %T\n", struct {
		io.Reader `note:"x"`
		*Card
		n int
	}{}, (*interface {
		Len() int
		hidden(Suit)
	})(nil))
	fmt.Println(Suit(7), (*timeoutError)(nil), handler(nil))

	wrapped := fmt.Errorf("reading: %w", several{io.EOF, &timeoutError{time.Second}})
	var timeout interface{ Timeout() bool }
	exact, ok := errors.AsType[*timeoutError](wrapped)
	_, isPath := errors.AsType[*fs.PathError](wrapped)
	fmt.Println(wrapped, errors.Is(wrapped, os.ErrDeadlineExceeded), errors.As(wrapped, &timeout), timeout, exact.after, ok, isPath)

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 1, '.', 0)
	fmt.Fprintln(table, "suit\trank")
	fmt.Fprintf(table, "%v\t%v\n", card.Suit, card.rank)
	table.Flush()

	var name string
	var age Suit
	fmt.Fscan(strings.NewReader("ann 1"), &name, &age)
	fmt.Println(name, age)
}

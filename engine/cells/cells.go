// Package cells is what a session does around the Go code of a cell: showing
// its last value, %%sql, `!` commands and parameters. The session uses it, and
// so do the programs that `gospark export` writes. It may import engine and render.
package cells

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"gospark/engine"
	"gospark/engine/host"
	"gospark/render"
)

// parameters holds the name and the value of each --param.
var parameters [][2]string

// Start reads the command line: --conf KEY=VALUE, and --param NAME=VALUE for the given names.
func Start(parameterNames ...string) {
	builder, flags := engine.Builder(), flag.NewFlagSet(os.Args[0], flag.ExitOnError)
	pair := func(name, usage string, take func(key, value string) error) {
		flags.Func(name, usage, func(text string) error {
			if key, value, ok := strings.Cut(text, "="); ok && key != "" {
				return take(key, value)
			}
			return errors.New("it must be NAME=VALUE")
		})
	}
	pair("conf", "set a Spark setting: `KEY=VALUE`", func(key, value string) error { builder.Config(key, value); return nil })
	pair("param", fmt.Sprintf("replace one of the variables %v: `NAME=VALUE`", parameterNames), func(name, value string) error {
		if parameters = append(parameters, [2]string{name, value}); !slices.Contains(parameterNames, name) {
			return fmt.Errorf("there is no such parameter; there are %v", parameterNames)
		}
		return nil
	})
	if _ = flags.Parse(os.Args[1:]); flags.NArg() > 0 { // Parse exits on an error.
		flags.Usage()
		os.Exit(2)
	}
	os.Args = os.Args[:1] // A cell has no arguments.
	builder.GetOrCreate()
}

// failure is an error that ends a cell, and needs no trace.
type failure struct{ error }

// End is deferred by main. It stops Spark, and reports an error of Spark's or of a cell's with status 1.
func End() {
	problem := recover()
	if spark := engine.GetActiveSession(); spark != nil {
		spark.Stop()
	}
	host.RemoveTempDirs()
	switch problem.(type) {
	case nil:
	case *engine.Error, failure:
		fmt.Fprintln(os.Stderr, problem)
		os.Exit(1)
	default:
		panic(problem)
	}
}

// Spark returns the session.
func Spark() *engine.SparkSession { return engine.Builder().GetOrCreate() }

// MayFail runs a cell that fails on purpose, and prints its error.
func MayFail(cell func()) {
	defer func() {
		if problem := recover(); problem != nil {
			fmt.Fprintln(os.Stderr, problem)
		}
	}()
	cell()
}

func show(bundle host.Bundle) { fmt.Println(strings.TrimSuffix(bundle["text/plain"], "\n")) }

// postponed, unless nil, takes what Display or Check would do.
var postponed *func()

// Postpone holds back Display and Check until the function that it returns is
// called, since a cell's last value is shown after its deferred calls.
func Postpone() (show func()) {
	postponed = new(func() {})
	return func() {
		action := *postponed
		postponed = nil
		action()
	}
}

// Display shows the values of a last expression.
func Display(values ...any) { Check(append(values, nil)...) }

// Check is Display for values that end in an error, which fails the cell unless it is nil.
func Check(values ...any) {
	last := len(values) - 1
	if postponed != nil {
		*postponed = func() { Check(values...) }
	} else if err, failed := values[last].(error); failed {
		panic(failure{err})
	} else if last > 0 {
		show(BundleOf(values[:last]))
	}
}

// Parameters sets the variables that --param names, given their addresses.
func Parameters(variables map[string]any) {
	for _, parameter := range parameters {
		name, text := parameter[0], parameter[1]
		variable := reflect.ValueOf(variables[name]).Elem()
		value, err := ParseParameter(text, variable.Type())
		if err != nil {
			panic(failure{fmt.Errorf("--param %s: cannot use %q as %s: %w", name, text, variable.Type(), err)})
		}
		variable.Set(reflect.ValueOf(value).Convert(variable.Type()))
	}
}

// ParseParameter reads text as data for a variable of type t. It gives a basic value or a time.Duration.
func ParseParameter(text string, t reflect.Type) (value any, err error) {
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.String:
		return text, nil
	case t == reflect.TypeFor[time.Duration]():
		return time.ParseDuration(text)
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
		return nil, errors.New("a parameter is a string, a number, a bool or a time.Duration")
	}
	if detail := errors.Unwrap(err); detail != nil {
		err = detail
	}
	return value, err
}

// InitSpark is %%init_spark, given each setting's key and then its value.
func InitSpark(settings ...string) {
	for setting := range slices.Chunk(settings, 2) {
		Spark().Conf().Set(setting[0], setting[1])
	}
	fmt.Print(Restart(Spark()))
}

// Restart starts the executors afresh, and returns a line that says what there is now.
func Restart(spark *engine.SparkSession) string {
	spark.Stop()
	if remote := spark.Conf().Get("spark.remote", ""); remote != "" {
		return "Spark runs on the cluster that spark.remote names.\n"
	}
	executors := spark.Executors()
	return fmt.Sprintf("Spark has started afresh: %s with %s each.\n",
		render.Counted(int64(len(executors)), "executor"), render.Counted(int64(executors[0].Cores), "core"))
}

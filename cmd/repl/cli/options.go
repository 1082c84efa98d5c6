package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"strings"
)

const usage = `Usage:
  gospark                   Open the REPL, or run cells from a pipe
  gospark -e CODE           Run one cell
  gospark run FILE [ARGS]   Run a .go program, a .gos cell script, a .sql file or an .ipynb notebook
  gospark attach [FILE]     Open the REPL on a running kernel's session, given its connection file
                            or as the only one; with -e, run one cell there
  gospark learn [LESSON]    List the lessons, or go through one with its exercises
  gospark export FILE DIR   Write a .gos cell script or an .ipynb notebook as a Go module that builds

Options:
  --conf KEY=VALUE          Set a Spark setting (repeatable)
  --remote sc://HOST:PORT   Run on a Spark cluster, through Spark Connect (default: $SPARK_REMOTE)
  --param NAME=VALUE        With run: replace a variable of the cell tagged "parameters" (repeatable)
  --output FILE.ipynb       With run: save the cells and their output as a notebook
  --help, --version

In the REPL, %help lists the magics.
`

type options struct {
	command string // "", "run" or "attach"
	// operands are the command's file, and a program's arguments.
	operands       []string
	code           []string
	conf, params   []string
	output, remote string
	version        bool
}

func parseOptions(args []string) (*options, error) {
	o := new(options)
	flags := flag.NewFlagSet("gospark", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Func("e", "", func(code string) error { o.code = append(o.code, code); return nil })
	flags.Func("conf", "", pairsInto(&o.conf))
	flags.Func("param", "", pairsInto(&o.params))
	flags.StringVar(&o.remote, "remote", "", "")
	flags.StringVar(&o.output, "output", "", "")
	flags.BoolVar(&o.version, "version", false, "")
	// Options may stand anywhere, but all that follows a program is the program's.
	for {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		if args = flags.Args(); len(args) == 0 {
			return o, o.validate()
		}
		switch {
		case o.command == "":
			o.command = args[0]
		case len(o.operands) == 0 && filepath.Ext(args[0]) == ".go":
			o.operands = args
			return o, o.validate()
		default:
			o.operands = append(o.operands, args[0])
		}
		args = args[1:]
	}
}

func pairsInto(pairs *[]string) func(string) error {
	return func(pair string) error {
		if strings.Index(pair, "=") < 1 {
			return errors.New("it must be NAME=VALUE")
		}
		*pairs = append(*pairs, pair)
		return nil
	}
}

func (o *options) validate() error {
	switch o.command {
	case "":
	case "help":
		return flag.ErrHelp
	case "version":
		o.version = true
	case "run":
		if len(o.operands) == 0 || len(o.operands) > 1 && filepath.Ext(o.operands[0]) != ".go" || o.code != nil {
			return errors.New("run takes one file")
		}
		return nil
	case "attach":
		if len(o.operands) > 1 {
			return errors.New("attach takes at most one connection file")
		}
		if o.conf != nil || o.remote != "" {
			return errors.New("attach does not take --conf or --remote; use spark.Conf().Set(key, value) in a cell")
		}
	case "learn":
		if len(o.operands) > 1 || o.code != nil {
			return errors.New("learn takes one lesson")
		}
	case "export":
		if len(o.operands) != 2 || o.code != nil {
			return errors.New("export takes a notebook and a folder")
		}
		if o.conf != nil || o.params != nil {
			return errors.New("give --conf and --param to the exported program, not to export")
		}
	default:
		if filepath.Ext(o.command) != "" {
			return fmt.Errorf("there is no command %[1]s; did you mean `gospark run %[1]s`?", o.command)
		}
		return fmt.Errorf("there is no command %s", o.command)
	}
	if o.params != nil || o.output != "" {
		return errors.New("--param and --output go with run")
	}
	return nil
}

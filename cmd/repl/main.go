// Command gospark is Go-Spark in the terminal: the REPL, and a runner of files.
package main

import (
	"os"

	"gospark/cmd/repl/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }

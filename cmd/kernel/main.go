// Command gospark-kernel is Go-Spark's Jupyter kernel, and installs its kernelspec.
package main

import (
	"os"

	"gospark/cmd/kernel/server"
)

func main() { os.Exit(server.Main(os.Args[1:])) }

// Command closures times one of the programs in programs.go as compiled Go, for each line of its
// input. bench_closures.py runs the same file as a cell. It may import engine.
package main

import (
	"bufio"
	"os"

	"gospark/engine"
)

func main() {
	sc := engine.Builder().GetOrCreate().SparkContext()
	for names := bufio.NewScanner(os.Stdin); names.Scan(); {
		timeProgram(sc, names.Text(), os.Args[1])
	}
}

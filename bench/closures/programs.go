package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"gospark/engine"
)

// timeProgram prints the seconds that a program took, and its answer.
func timeProgram(sc *engine.SparkContext, name, transactions string) {
	started := time.Now()
	var answer int64
	switch name {
	case "doubled":
		answer = doubled(sc)
	case "keyed":
		answer = keyed(sc)
	case "legacy":
		answer = legacy(sc, transactions)
	case "loop":
		answer = loop(sc)
	}
	fmt.Println(time.Since(started).Seconds(), answer)
}

func doubled(sc *engine.SparkContext) int64 {
	return sc.Range(10_000_000).Map(func(x int64) int64 { return x * 2 }).Filter(func(x int64) bool { return x%3 == 0 }).Count()
}

func keyed(sc *engine.SparkContext) int64 {
	return sc.Range(5_000_000).
		MapToPair(func(x int64) (int64, int64) { return x % 1000, x }).
		Filter(func(_, x int64) bool { return x > 100 }).
		ReduceByKey(func(a, b int64) int64 { return a + b }).
		Map(func(key, sum int64) int64 { return key * sum }).
		Sum()
}

type txn struct {
	UserID  int64
	Country string
	Amount  float64
	Status  string
}

func legacy(sc *engine.SparkContext, path string) int64 {
	raw := sc.TextFile(path)
	header := raw.First()
	return raw.
		Filter(func(line string) bool { return line != header }).
		Map(func(line string) []string { return strings.Split(line, ",") }).
		Filter(func(f []string) bool { return len(f) == 4 }).
		Map(func(f []string) txn {
			id, _ := strconv.ParseInt(f[0], 10, 64)
			amount, _ := strconv.ParseFloat(f[2], 64)
			return txn{id, strings.TrimSpace(f[1]), amount, strings.TrimSpace(f[3])}
		}).
		Filter(func(t txn) bool { return t.Country == "RU" && t.Status == "success" }).
		MapToPair(func(t txn) (int64, float64) { return t.UserID, t.Amount }).
		GroupByKey().
		MapValues(func(amounts []float64) (sum float64) {
			for _, a := range amounts {
				sum += a
			}
			return sum
		}).
		Filter(func(_ int64, total float64) bool { return total > 10000 }).
		Count()
}

// loop totals the steps that numbers take to reach 1 by Collatz's rule.
func loop(sc *engine.SparkContext) int64 {
	return sc.Range(1, 1_000_000).Map(func(n int64) (steps int64) {
		for ; n != 1; steps++ {
			if n%2 == 0 {
				n /= 2
			} else {
				n = 3*n + 1
			}
		}
		return steps
	}).Sum()
}

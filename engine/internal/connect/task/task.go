// Package task is what the connect backend and a worker on an executor tell each other. It may import typed and plans.
package task

import (
	"bytes"
	"encoding/json"

	"gospark/engine/internal/typed"
	"gospark/plans/types"
)

// Kind says what a worker does with the Arrow records that it reads.
type Kind string

// The kinds. Those up to Merge give a row of one column for each row that they read.
const (
	// Call calls a UDF with the columns.
	Call Kind = "call"
	// Row calls a Func with the columns as one value.
	Row Kind = "row"
	// Fold reads a list of structs, which are the arguments of one group, and gives an Aggregator's result.
	Fold Kind = "fold"
	// Merge is Fold for lists of the states that Combine gave.
	Merge Kind = "merge"
	// Combine reads Keys and an Aggregator's arguments. For each group it gives the keys, a number of
	// rows, and a state: a struct of a number to put states in order by, and the Aggregator's own columns.
	Combine Kind = "combine"
	// Partition gives the columns of all that a Func makes of the rows.
	Partition Kind = "partition"
	// Groups is Partition for rows that are sorted by their Keys. The columns of each input follow
	// those and, if there are two inputs, last comes a boolean that is true for a row of the second.
	Groups Kind = "groups"
)

// Task is the first line of a worker's standard input, in JSON. An Arrow stream follows, unless there are no rows.
type Task struct {
	Kind   Kind
	Recipe typed.Recipe
	// Result is a UDF's type in DDL. Arguments is how many columns it takes: a call with none has a spare one.
	Result    string
	Arguments int
	// Keys counts the first columns, and Inputs has the names of the others.
	Keys     int
	Inputs   [][]string
	TimeZone string
	Captures []byte
}

// Line gives the task as a worker reads it.
func (t Task) Line() []byte {
	var line bytes.Buffer
	_ = json.NewEncoder(&line).Encode(t) // strings and numbers always encode
	return line.Bytes()
}

// StateType is that of the states that Combine gives for an aggregate with these columns of its own.
func StateType(own []types.StructField) *types.StructType {
	return &types.StructType{Fields: append([]types.StructField{{Name: "order", DataType: types.Long}}, own...)}
}

// The variables of a worker's environment: its partition, and the file descriptor to which it writes why it failed.
const (
	PartitionVariable = "GOSPARK_PARTITION"
	FailureVariable   = "GOSPARK_FAILURE"
)

// Marked writes an error so that it can be found again in whatever Spark wraps it in.
func Marked(condition, message string) string {
	return "<gospark " + condition + ">" + message + "</gospark>"
}

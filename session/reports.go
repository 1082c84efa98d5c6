package session

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

const (
	shownJobs = 10
	// A variable's line shows this much of its value.
	summaryElements, summaryBytes = 10, 60
)

// listVariables is %vars. It runs no job.
func (s *Session) listVariables(ctx context.Context, _ call) (Bundle, error) {
	var rows [][]any
	err := s.interp.Guard(ctx, func() {
		for _, v := range s.interp.Variables() {
			rows = append(rows, []any{v.Name, shorten(v.Type, summaryBytes), shorten(summarize(v.Value.Interface()), summaryBytes)})
		}
	})
	if err != nil {
		return nil, err
	}
	return report(rows, "There are no variables.", "Name", "Type", "Value"), nil
}

func summarize(value any) string {
	if names := columnsOf(value); names != nil {
		return "[" + strings.Join(names, ", ") + "]"
	}
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.String:
		return strconv.Quote(shorten(v.String(), summaryBytes))
	case reflect.Slice, reflect.Map:
		if v.Len() > summaryElements {
			return fmt.Sprintf("%d elements", v.Len())
		}
	}
	return formatValue(reflect.ValueOf(value))
}

// listJobs is %jobs.
func (s *Session) listJobs(context.Context, call) (Bundle, error) {
	var rows [][]any
	jobs := s.spark.Jobs()
	for _, job := range jobs[max(len(jobs)-shownJobs, 0):] {
		rows = append(rows, []any{job.ID, "", fmt.Sprintf("%s (%s)", job.Action, job.Status), formatDuration(job.Duration), "", "", "", ""})
		for _, stage := range job.Stages {
			rows = append(rows, []any{
				"", stage.ID, shorten(stage.Name, summaryBytes), formatDuration(stage.Duration),
				stage.Tasks, stage.InputRows, stage.CachedRows, formatBytes(stage.ShuffleBytes),
			})
		}
	}
	return report(rows, "No job has run.", "Job", "Stage", "What", "Time", "Tasks", "Rows read", "From cache", "Shuffled"), nil
}

// listExecutors is %executors.
func (s *Session) listExecutors(context.Context, call) (Bundle, error) {
	var rows [][]any
	for _, e := range s.spark.Executors() {
		rows = append(rows, []any{e.ID, e.Cores, e.CompletedTasks, e.CachedBlocks, formatBytes(e.CachedBytes)})
	}
	return report(rows, "No executor is running.", "Executor", "Cores", "Tasks done", "Cached blocks", "Cached off-heap"), nil
}

// listStorage is %storage.
func (s *Session) listStorage(context.Context, call) (Bundle, error) {
	var rows [][]any
	for _, c := range s.spark.Storage() {
		rows = append(rows, []any{cmp.Or(c.Name, "-"), shorten(strings.Join(c.Columns, ", "), summaryBytes), c.Partitions, c.Rows, formatBytes(c.Bytes)})
	}
	return report(rows, "Nothing is cached.", "Name", "Columns", "Partitions", "Rows", "Off-heap"), nil
}

func report(rows [][]any, ifEmpty string, header ...any) Bundle {
	if len(rows) == 0 {
		return plain(ifEmpty)
	}
	return plain(columns(append([][]any{header}, rows...)))
}

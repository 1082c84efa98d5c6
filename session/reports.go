package session

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"gospark/engine"
	"gospark/engine/cells"
	"gospark/render"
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
			rows = append(rows, []any{v.Name, cells.Shorten(v.Type, summaryBytes), cells.Shorten(summarize(v.Value.Interface()), summaryBytes)})
		}
	})
	if err != nil {
		return nil, err
	}
	return s.report(rows, layout{keys: 1, ifEmpty: "There are no variables.",
		header: []string{"Name", "Type", "Value"},
	}), nil
}

func summarize(value any) string {
	if names := columnsOf(value); names != nil {
		return "[" + strings.Join(names, ", ") + "]"
	}
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.String:
		return strconv.Quote(cells.Shorten(v.String(), summaryBytes))
	case reflect.Slice, reflect.Map:
		if v.Len() > summaryElements {
			return fmt.Sprintf("%d elements", v.Len())
		}
	}
	return cells.FormatValue(reflect.ValueOf(value))
}

// listJobs is %jobs.
func (s *Session) listJobs(_ context.Context, c call) (Bundle, error) {
	jobs := s.spark.Jobs()
	if c.argument != "" {
		return s.listTasks(c, jobs)
	}
	var rows [][]any
	for _, job := range jobs[max(len(jobs)-shownJobs, 0):] {
		rows = append(rows, []any{job.ID, "", fmt.Sprintf("%s (%s)", job.Action, job.Status), job.Duration})
		for _, stage := range job.Stages {
			name := cells.Shorten(stage.Name, summaryBytes)
			if stage.Skipped {
				name = "(skipped) " + name
			} else if stage.Retries > 0 {
				name = fmt.Sprintf("(%d retried) %s", stage.Retries, name)
			}
			rows = append(rows, []any{"", stage.ID, name, stage.Duration, stage.Tasks, localities(stage),
				stage.InputRows, stage.CachedRows, size(stage.ShuffleBytes), size(stage.SpilledBytes)})
		}
	}
	return s.report(rows, layout{keys: 2, ifEmpty: "No job has run.",
		header: []string{"Job", "Stage", "What", "Time", "Tasks", "Locality", "Rows read", "From cache", "Shuffled", "Spilled"},
	}), nil
}

func localities(stage engine.StageInfo) string {
	var counts []string
	for _, level := range slices.Sorted(maps.Keys(stage.Localities)) {
		counts = append(counts, fmt.Sprint(stage.Localities[level], " ", level))
	}
	return strings.Join(counts, ", ")
}

func (s *Session) listTasks(c call, jobs []engine.JobInfo) (Bundle, error) {
	i := slices.IndexFunc(jobs, func(job engine.JobInfo) bool { return strconv.Itoa(job.ID) == c.argument })
	if c.argument == "last" {
		i = len(jobs) - 1
	}
	if i < 0 {
		return nil, c.failure(usageError, fmt.Sprintf("there is no job %s; %%jobs lists them", c.argument))
	}
	var rows [][]any
	for _, stage := range jobs[i].Stages {
		slices.SortStableFunc(stage.Attempts, func(a, b engine.TaskInfo) int { return a.Index - b.Index })
		for _, t := range stage.Attempts {
			rows = append(rows, []any{stage.ID, t.Index, t.Executor, t.Locality, t.Status, t.Duration,
				t.InputRows, t.CachedRows, size(t.ShuffleBytes), size(t.SpilledBytes)})
		}
	}
	return s.report(rows, layout{keys: 2, ifEmpty: "The job ran no task.",
		header: []string{"Stage", "Task", "Executor", "Locality", "Status", "Time", "Rows read", "From cache", "Shuffled", "Spilled"},
	}), nil
}

// listExecutors is %executors.
func (s *Session) listExecutors(context.Context, call) (Bundle, error) {
	var rows [][]any
	for _, e := range s.spark.Executors() {
		rows = append(rows, []any{e.ID, e.Host, e.Cores, e.CompletedTasks, size(e.OffHeapBytes), size(e.PeakOffHeapBytes),
			e.CachedBlocks, size(e.CachedBytes), e.ShuffleBlocks, size(e.ShuffleBytes), size(e.DiskBytes)})
	}
	usage := s.spark.MemoryUsage()
	return s.report(rows, layout{keys: 1, ifEmpty: "No executor is running.",
		header: []string{"Executor", "Host", "Cores", "Tasks done", "Off-heap", "Peak", "Cached blocks", "Cached", "Shuffle blocks", "Shuffle", "On disk"},
		footer: fmt.Sprintf("Off-heap in all: %s of %s, at most %s", render.Bytes(usage.OffHeapBytes), render.Bytes(usage.Limit), render.Bytes(usage.PeakOffHeapBytes)),
	}), nil
}

// listStorage is %storage.
func (s *Session) listStorage(context.Context, call) (Bundle, error) {
	var rows [][]any
	for _, c := range s.spark.Storage() {
		rows = append(rows, []any{cmp.Or(c.Name, "-"), cells.Shorten(strings.Join(c.Columns, ", "), summaryBytes), c.Level,
			fmt.Sprint(c.CachedPartitions, " of ", c.Partitions), c.Rows, size(c.Bytes), size(c.DiskBytes)})
	}
	return s.report(rows, layout{keys: 1, ifEmpty: "Nothing is cached.",
		header: []string{"Name", "Columns", "Level", "Partitions", "Rows", "In memory", "On disk"},
	}), nil
}

// size is a number of bytes in a report.
type size int64

// layout describes a report. The first names of its header are keys.
type layout struct {
	header          []string
	keys            int
	footer, ifEmpty string
}

// report lays rows out for the front end. A row may be short.
func (s *Session) report(rows [][]any, l layout) Bundle {
	if len(rows) == 0 {
		return plain(l.ifEmpty)
	}
	grid := render.Grid{Columns: make([]render.GridColumn, len(l.header)), Footer: l.footer}
	for i, name := range l.header {
		grid.Columns[i].Name = name
	}
	for _, row := range rows {
		cells := make([]render.GridCell, len(l.header))
		for i, value := range row {
			text, numeric := reportText(value)
			cells[i].Text, grid.Columns[i].Numeric = text, numeric || grid.Columns[i].Numeric
		}
		grid.Rows = append(grid.Rows, cells)
	}
	bundle := Bundle{"text/plain": grid.Plain(), "text/html": grid.HTML()}
	if screen := s.out.Screen(); screen.Columns > 0 {
		bundle["text/plain"] = grid.BoxedWhole(screen, l.keys)
	}
	return bundle
}

func reportText(value any) (text string, numeric bool) {
	switch value := value.(type) {
	case size:
		return render.Bytes(int64(value)), true
	case time.Duration:
		return render.Duration(value), true
	case int, int64:
		return fmt.Sprint(value), true
	}
	return strings.Join(strings.Fields(fmt.Sprint(value)), " "), false
}

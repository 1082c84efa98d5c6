package rdd

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// mostLines cuts short the lineage of a loop that uses each RDD twice, whose text doubles every round.
const mostLines = 10_000

// DebugString is the lineage as Spark's toDebugString lays it out. NumPartitions must have been called.
func (n *RDD) DebugString() string {
	p := &lineagePrinter{level: n.Storage().Level.description()}
	count, bar := countAndBar(n)
	p.describe(n, count+" ", bar+" ")
	p.parents(n, bar)
	if len(p.lines) > mostLines {
		p.lines = append(p.lines[:mostLines], "...")
	}
	return strings.Join(p.lines, "\n")
}

func (l Level) description() string {
	if l.Name == "" {
		return ""
	}
	word := func(has bool, yes, no string) string { return map[bool]string{true: yes, false: no}[has] }
	return word(l.Disk, "Disk ", "") + word(l.Memory, "Memory ", "") + word(l.OffHeap, "(off heap) ", "") +
		word(l.Serialized, "Serialized ", "Deserialized ") + word(l.Replicated, "2x", "1x") + " Replicated"
}

type lineagePrinter struct {
	// level is that of the last RDD, which Spark prints on every line.
	level string
	lines []string
}

// countAndBar gives a stage's number of partitions, and the bar that hangs below it.
func countAndBar(n *RDD) (count, bar string) {
	count = fmt.Sprintf("(%d)", n.count())
	left := (len(count) - 1) / 2
	return count, strings.Repeat(" ", left) + "|" + strings.Repeat(" ", len(count)-left)
}

func (p *lineagePrinter) describe(n *RDD, first, second string) {
	p.lines = append(p.lines, fmt.Sprintf("%s%s [%s]", first, n, p.level))
	if stored := n.Storage(); stored.Partitions > 0 {
		p.lines = append(p.lines, fmt.Sprintf("%s    CachedPartitions: %d; MemorySize: %s; DiskSize: %s",
			second, stored.Partitions, bytesText(stored.MemoryBytes), bytesText(stored.DiskBytes)))
	}
}

func (p *lineagePrinter) parents(n *RDD, prefix string) {
	dependencies := n.Recipe().Dependencies
	for i := 0; i < len(dependencies) && len(p.lines) <= mostLines; i++ {
		parent, first, next := dependencies[i].Parent, prefix, prefix
		if dependencies[i].Class == ShuffleDependency {
			outer, below := strings.TrimSuffix(strings.TrimRight(prefix, " "), "|"), "| "
			if i == len(dependencies)-1 {
				below = "  "
			}
			count, bar := countAndBar(parent)
			first, next = outer+"+-"+count+" ", outer+below+bar
		}
		p.describe(parent, first, next)
		p.parents(parent, next)
	}
}

// bytesText changes to the next unit at two of it, as Spark does.
func bytesText(bytes int64) string {
	size, units := float64(bytes), []string{"B", "KiB", "MiB", "GiB", "TiB"}
	for size >= 2048 && len(units) > 1 {
		size, units = size/1024, units[1:]
	}
	return fmt.Sprintf("%.1f %s", size, units[0])
}

// Tiers says of each func in the lineage how it would run now, the earliest first.
func (d *Driver) Tiers(n *RDD) (lines []string) {
	r := d.newRun(nil)
	n.walk(map[*RDD]bool{}, func(n *RDD) bool {
		if op, ok := n.Recipe().Operator.(calling); ok {
			for _, f := range slices.Backward(op.funcs()) {
				if f != nil {
					lines = append(lines, r.prepare(f).Describe(r.whyNotLifted(op, f)))
				}
			}
		}
		return len(lines) < mostLines
	})
	slices.Reverse(lines)
	return slices.Compact(lines)
}

func (r *run) whyNotLifted(op calling, f *Func) (err error) {
	switch op := op.(type) {
	case *Map, *Filter:
		_, err = r.prepare(f).lifted()
	case *Combine:
		if f == op.Combiner.Merge {
			_, err = r.bindCombiner(op.merging).reduction()
		} else {
			_, err = r.bindCombiner(op.Combiner).reduction()
		}
	default:
		err = errors.New("it takes or gives an iterator")
	}
	return err
}

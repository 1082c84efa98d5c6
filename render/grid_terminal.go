package render

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// leastTextWidth is how far a column is narrowed before columns are left out.
	leastTextWidth = 14
	// columnFrame is a column's two spaces and one rule.
	columnFrame = 3
	// gap stands, among the positions of columns, for those that are left out.
	gap = -1
)

// boxed is a Grid fitted to a terminal.
type boxed struct {
	Grid
	screen Screen
	// shown are positions in Columns, and widths are theirs.
	shown, widths []int
}

// Boxed draws the grid within a terminal's width. It narrows the widest text, and then leaves out the middle columns.
func (g Grid) Boxed(screen Screen) string {
	if len(g.Columns) == 0 {
		return strings.TrimSpace(fmt.Sprintf("(no columns, %d rows) %s", len(g.Rows), g.Footer))
	}
	b := boxed{Grid: g, screen: screen}
	b.fit()
	lines := []string{b.rule("┌", "┬", "┐"), b.line(func(i int) (string, Style) { return g.Columns[i].Name, Bold })}
	if g.hasTypes() {
		lines = append(lines, b.line(func(i int) (string, Style) { return g.Columns[i].Type, Faint }))
	}
	lines = append(lines, b.rule("├", "┼", "┤"))
	for _, row := range g.Rows {
		lines = append(lines, b.line(func(i int) (string, Style) {
			if row[i].Null {
				return row[i].Text, Faint + ";3"
			}
			return row[i].Text, ""
		}))
	}
	lines = append(lines, b.rule("└", "┴", "┘"))
	for line := range strings.Lines(g.Footer) {
		for _, part := range Wrap("", line, screen.Columns) {
			lines = append(lines, screen.Paint(Faint, Clip(part, screen.Columns)))
		}
	}
	if slices.Contains(b.shown, gap) {
		lines = append(lines, screen.Paint(Faint, Clip(fmt.Sprintf("%d of %d columns shown", len(b.shown)-1, len(g.Columns)), screen.Columns)))
	}
	return strings.Join(lines, "\n")
}

// BoxedWhole is Boxed for a report, of which no column may be left out. What does
// not fit goes into further tables below, which repeat the first columns, the keys.
func (g Grid) BoxedWhole(screen Screen, keys int) string {
	if g.width() > screen.Columns {
		g = g.withoutZeros(keys)
	}
	least := g.leastWidths()
	var tables []string
	for next := keys; next < len(g.Columns); {
		table, used := Grid{Rows: make([][]GridCell, len(g.Rows))}, 1
		take := func(i int) {
			table.take(g, i)
			used += least[i] + columnFrame
		}
		for i := range keys {
			take(i)
		}
		for ; next < len(g.Columns) && (len(table.Columns) == keys || used+least[next]+columnFrame <= screen.Columns); next++ {
			take(next)
		}
		if next == len(g.Columns) {
			table.Footer = g.Footer
		}
		tables = append(tables, table.Boxed(screen))
	}
	return strings.Join(tables, "\n")
}

// width is what Boxed needs to show everything.
func (g Grid) width() int {
	total := 1
	for _, width := range g.widths() {
		total += width + columnFrame
	}
	return total
}

// withoutZeros moves the columns that hold only zeros to the footer.
func (g Grid) withoutZeros(keys int) Grid {
	kept, names := Grid{Rows: make([][]GridCell, len(g.Rows)), Footer: g.Footer}, []string{}
	for i, column := range g.Columns {
		if i > keys && column.Numeric && !slices.ContainsFunc(g.Rows, func(row []GridCell) bool { return strings.Trim(row[i].Text, "0 B") != "" }) {
			names = append(names, column.Name)
		} else {
			kept.take(g, i)
		}
	}
	if len(names) > 0 {
		kept.Footer = strings.TrimSpace("all 0: " + strings.Join(names, ", ") + "\n" + g.Footer)
	}
	return kept
}

// take appends a column of another grid with as many rows.
func (g *Grid) take(from Grid, column int) {
	g.Columns = append(g.Columns, from.Columns[column])
	for r, row := range from.Rows {
		g.Rows[r] = append(g.Rows[r], row[column])
	}
}

func (b *boxed) fit() {
	whole, least := b.Grid.widths(), b.leastWidths()
	// Columns are taken from each end in turn, for as long as they fit.
	first, last, room := 1, len(whole), b.screen.Columns-1-least[0]-columnFrame
	for first < last {
		next := first
		if first > len(whole)-last {
			next = last - 1
		}
		needed := least[next] + columnFrame
		if first+1 < last && needed+1+columnFrame > room || needed > room {
			break
		}
		if room -= needed; next == first {
			first++
		} else {
			last--
		}
	}
	for i := range whole {
		if i < first || i >= last {
			b.shown, b.widths = append(b.shown, i), append(b.widths, least[i])
		} else if i == first {
			b.shown, b.widths, room = append(b.shown, gap), append(b.widths, 1), room-1-columnFrame
		}
	}
	b.widths[0] = max(1, b.widths[0]+min(room, 0))
	for grew := true; grew; {
		grew = false
		for at, i := range b.shown {
			if room > 0 && i != gap && b.widths[at] < whole[i] {
				b.widths[at], room, grew = b.widths[at]+1, room-1, true
			}
		}
	}
}

// leastWidths keep numbers whole, since a cut one misleads.
func (g Grid) leastWidths() []int {
	widths := g.widths()
	for i, column := range g.Columns {
		widths[i] = min(widths[i], leastTextWidth)
		for _, row := range g.Rows {
			if column.Numeric {
				widths[i] = max(widths[i], TextWidth(row[i].Text))
			}
		}
	}
	return widths
}

func (b *boxed) rule(left, middle, right string) string {
	parts := make([]string, len(b.widths))
	for at, width := range b.widths {
		parts[at] = strings.Repeat("─", width+2)
	}
	return b.screen.Paint(Faint, left+strings.Join(parts, middle)+right)
}

func (b *boxed) line(cell func(column int) (string, Style)) string {
	bar := b.screen.Paint(Faint, "│")
	line := bar
	for at, i := range b.shown {
		text, style, right := "…", Faint, false
		if i != gap {
			text, style = cell(i)
			right = b.Columns[i].Numeric
		}
		line += " " + b.screen.Paint(style, Align(text, b.widths[at], right)) + " " + bar
	}
	return line
}

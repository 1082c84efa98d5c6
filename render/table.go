package render

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf16"

	"gospark/plans/types"
)

// Table is the first rows of a result.
type Table struct {
	Schema *types.StructType
	Rows   [][]types.Value
	// More says that the result has further rows.
	More     bool
	TimeZone *time.Location
}

const minColumnWidth = 3

// Text lays the table out as Spark's show does. Cells longer than a positive
// truncate are cut to it and aligned right; otherwise they are whole and aligned left.
func (t Table) Text(truncate int) string {
	header, rows := t.cells(truncate)
	rows = append([][]string{header}, rows...)
	widths := make([]int, len(header))
	rules := make([]string, len(header))
	for i := range widths {
		widths[i] = minColumnWidth
		for _, row := range rows {
			widths[i] = max(widths[i], displayWidth(row[i]))
		}
		rules[i] = strings.Repeat("-", widths[i])
	}
	rule := "+" + strings.Join(rules, "+") + "+\n"
	var text strings.Builder
	text.WriteString(rule)
	for r, row := range rows {
		for i, cell := range row {
			row[i] = pad(cell, widths[i], truncate > 0)
		}
		text.WriteString("|" + strings.Join(row, "|") + "|\n")
		if r == 0 {
			text.WriteString(rule)
		}
	}
	return text.String() + rule + t.footer()
}

// VerticalText lays the table out as Spark's show does with a line for each value.
func (t Table) VerticalText(truncate int) string {
	names, rows := t.cells(truncate)
	if len(rows) == 0 {
		return "(0 rows)"
	}
	nameWidth, valueWidth := minColumnWidth, minColumnWidth
	for i, name := range names {
		nameWidth = max(nameWidth, displayWidth(name))
		for _, row := range rows {
			valueWidth = max(valueWidth, displayWidth(row[i]))
		}
	}
	var text strings.Builder
	for r, row := range rows {
		title := fmt.Sprintf("-RECORD %d", r)
		text.WriteString(title + strings.Repeat("-", max(0, nameWidth+valueWidth+5-len(title))) + "\n")
		for i, cell := range row {
			row[i] = " " + pad(names[i], nameWidth, false) + " | " + pad(cell, valueWidth, false) + " "
		}
		text.WriteString(strings.Join(row, "\n") + "\n")
	}
	return text.String() + t.footer()
}

func (t Table) footer() string {
	switch {
	case !t.More:
		return ""
	case len(t.Rows) == 1:
		return "only showing top 1 row"
	}
	return fmt.Sprintf("only showing top %d rows", len(t.Rows))
}

func (t Table) cells(truncate int) (header []string, rows [][]string) {
	for _, field := range t.Schema.Fields {
		header = append(header, types.EscapeControls(field.Name))
	}
	for _, values := range t.Rows {
		row := make([]string, len(values))
		for i, value := range values {
			row[i] = shorten(types.EscapeControls(t.format(value, t.Schema.Fields[i].DataType)), truncate)
		}
		rows = append(rows, row)
	}
	return header, rows
}

// format differs from a cast to string in how it writes NULL and bytes.
func (t Table) format(value types.Value, dataType types.DataType) string {
	switch {
	case value == nil:
		return "NULL"
	case dataType == types.Binary:
		return fmt.Sprintf("[% X]", value)
	case dataType == types.String:
		// The conversion puts U+FFFD for each byte that is not UTF-8.
		return string([]rune(value.(string)))
	case dataType.Kind().IsNested():
		return types.FormatNested(value, dataType, t.format)
	}
	return types.Format(value, dataType, t.TimeZone)
}

// shorten counts UTF-16 units, as Java does, and so writes the half of a cut pair as Java's "?".
func shorten(cell string, limit int) string {
	if limit <= 0 || len(cell) <= limit {
		return cell
	}
	units := utf16.Encode([]rune(cell))
	if len(units) <= limit {
		return cell
	}
	ellipsis := ""
	if limit > len("...") {
		ellipsis = "..."
	}
	units = units[:limit-len(ellipsis)]
	if last := &units[len(units)-1]; *last >= 0xD800 && *last < 0xDC00 {
		*last = '?'
	}
	return string(utf16.Decode(units)) + ellipsis
}

func pad(cell string, width int, alignRight bool) string {
	padding := strings.Repeat(" ", width-displayWidth(cell))
	if alignRight {
		return padding + cell
	}
	return cell + padding
}

// doubleWidth lists the characters that Spark takes to fill two cells of a terminal.
var doubleWidth = [...]struct{ first, last rune }{
	{0x1100, 0x115F}, {0x2E80, 0xA4CF}, {0xAC00, 0xD7A3}, {0xF900, 0xFAFF}, {0xFE10, 0xFE19},
	{0xFE30, 0xFE6F}, {0xFF00, 0xFF60}, {0xFFE0, 0xFFE6}, {0x10000, 0x10FFFF},
}

func displayWidth(text string) int {
	width := 0
	for _, r := range text {
		width++
		for _, span := range doubleWidth {
			if r < span.first {
				break
			}
			if r <= span.last {
				width++
			}
		}
	}
	return width
}

package render

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// proseColumns is the widest that a paragraph is set.
const proseColumns = 100

var (
	listMarker = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*([-*>]|\d+\.) `) })
	inlineMark = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("`([^`]+)`|\\*\\*([^*]+)\\*\\*|\\*([^*\\s][^*]*)\\*|\\[([^]]+)\\]\\([^)]+\\)")
	})
)

// MarkdownText sets everyday Markdown for a terminal: headings, paragraphs, lists, tables, code and emphasis.
func MarkdownText(source string, screen Screen) string {
	screen.Columns = min(cmp.Or(screen.Columns, proseColumns+1)-1, proseColumns)
	var set []string
	for lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(source, "\r", "")), "\n"); len(lines) > 0; {
		block := lines[:blockLength(lines)]
		lines = lines[len(block):]
		switch first := block[0]; {
		case strings.HasPrefix(first, "```"):
			for _, line := range block {
				if !strings.HasPrefix(line, "```") {
					set = append(set, "    "+screen.Paint(Cyan, Printable(strings.ReplaceAll(line, "\t", "    "))))
				}
			}
		case strings.HasPrefix(first, "|"):
			set = append(set, markdownTable(block, screen)...)
		case strings.HasPrefix(first, "#"):
			title := inline(strings.TrimLeft(first, "# "), Screen{})
			set = append(set, screen.Paint(Bold, title), screen.Paint(Faint, strings.Repeat("─", min(TextWidth(title), screen.Columns))))
		default:
			marker := listMarker().FindString(first)
			set = append(set, Wrap(marker, inline(strings.Join(block, " ")[len(marker):], screen), screen.Columns)...)
		}
	}
	return strings.Join(set, "\n")
}

// blockLength counts the lines of the block that lines begin with.
func blockLength(lines []string) int {
	opensBlock := func(line string) bool { return strings.TrimSpace(line) == "" || strings.HasPrefix(line, "#") }
	for i, line := range lines[1:] {
		switch first := lines[0]; {
		case strings.HasPrefix(first, "```"):
			if strings.HasPrefix(line, "```") {
				return i + 2
			}
		case opensBlock(first), opensBlock(line), strings.HasPrefix(line, "```"), listMarker().MatchString(line),
			strings.HasPrefix(first, "|") != strings.HasPrefix(line, "|"):
			return i + 1
		}
	}
	return len(lines)
}

func inline(text string, screen Screen) string {
	styles := [...]Style{Cyan, Bold, "3", "4"}
	return inlineMark().ReplaceAllStringFunc(Printable(strings.ReplaceAll(text, "\t", " ")), func(marked string) string {
		groups := inlineMark().FindStringSubmatch(marked)[1:]
		kind := slices.IndexFunc(groups, func(group string) bool { return group != "" })
		return screen.Paint(styles[kind], groups[kind])
	})
}

// paintedWidth is the width of text that has ANSI styles.
func paintedWidth(text string) int {
	parts := strings.Split(text, "\x1b[")
	width := TextWidth(parts[0])
	for _, part := range parts[1:] {
		_, shown, _ := strings.Cut(part, "m")
		width += TextWidth(shown)
	}
	return width
}

// Wrap fills lines with words. The first line starts with marker, and the others with as many spaces.
func Wrap(marker, text string, columns int) (lines []string) {
	line, empty := marker, true
	for _, word := range strings.Fields(text) {
		switch {
		case empty:
			line, empty = line+word, false
		case paintedWidth(line)+1+paintedWidth(word) > columns:
			lines, line = append(lines, line), strings.Repeat(" ", len(marker))+word
		default:
			line += " " + word
		}
	}
	return append(lines, line)
}

// markdownTable draws a table, or lists each row's values under its first if it is too wide for that.
func markdownTable(block []string, screen Screen) (lines []string) {
	var g Grid
	for i, line := range block {
		var row []GridCell
		for text := range strings.SplitSeq(strings.Trim(strings.TrimSpace(line), "|"), "|") {
			row = append(row, GridCell{Text: inline(strings.TrimSpace(text), Screen{})})
			if i == 0 {
				g.Columns = append(g.Columns, GridColumn{Name: row[len(row)-1].Text})
			}
		}
		if i > 1 {
			g.Rows = append(g.Rows, append(row, make([]GridCell, len(g.Columns))...)[:len(g.Columns)])
		}
	}
	if g.width() <= screen.Columns {
		return []string{g.Boxed(screen)}
	}
	for _, row := range g.Rows {
		lines = append(lines, Wrap("- ", screen.Paint(Bold, row[0].Text), screen.Columns)...)
		for i, cell := range row[1:] {
			lines = append(lines, Wrap("    ", screen.Paint(Faint, g.Columns[i+1].Name+":")+" "+cell.Text, screen.Columns)...)
		}
	}
	return lines
}

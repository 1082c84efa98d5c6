package render

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"strings"
	"sync"
)

// The styles are inline, since notebooks strip style sheets from untrusted
// output, and name no colour, so that they suit light and dark themes.
const (
	textStyle   = "text-align:left;white-space:pre"
	proseStyle  = "text-align:left;white-space:pre-wrap;min-width:20em"
	numberStyle = "text-align:right;white-space:pre;font-variant-numeric:tabular-nums"
	faintStyle  = "opacity:0.65;font-weight:normal"
	// proseLength is where a value starts to wrap.
	proseLength = 48
)

// HTML writes the grid for a notebook, with each column's type below its name.
func (g Grid) HTML() string {
	var page strings.Builder
	page.WriteString(`<div style="overflow-x:auto"><table style="margin-bottom:0.3em">` + "\n<thead><tr>")
	for _, column := range g.Columns {
		fmt.Fprintf(&page, `<th style="%s">%s`, column.style(column.Name), htmlText(column.Name))
		if column.Type != "" {
			fmt.Fprintf(&page, `<br><small style="%s">%s</small>`, faintStyle, htmlText(shorten(column.Type, proseLength)))
		}
		page.WriteString("</th>")
	}
	page.WriteString("</tr></thead>\n<tbody>\n")
	for _, row := range g.Rows {
		page.WriteString("<tr>")
		for i, cell := range row {
			content := htmlText(cell.Text)
			if cell.Null {
				content = `<i style="` + faintStyle + `">NULL</i>`
			}
			fmt.Fprintf(&page, `<td style="%s">%s</td>`, g.Columns[i].style(cell.Text), content)
		}
		page.WriteString("</tr>\n")
	}
	page.WriteString("</tbody></table></div>\n")
	if g.Footer != "" {
		fmt.Fprintf(&page, `<small style="%s">%s</small>`+"\n", faintStyle, htmlText(g.Footer))
	}
	// These classes stop MathJax from reading "$5 to $9" as a formula.
	return `<div class="tex2jax_ignore mathjax_ignore">` + page.String() + "</div>"
}

func (c GridColumn) style(text string) string {
	switch {
	case c.Numeric:
		return numberStyle
	case len(text) > proseLength:
		return proseStyle
	}
	return textStyle
}

var markup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)<!--.*?-->|<style.*?</style>|<script.*?</script>|</?[a-z!][^>]*>`)
})

// HTMLText is what a terminal shows of a piece of HTML: its text, with a line for each block.
func HTMLText(page string) string {
	text := markup().ReplaceAllStringFunc(strings.Join(strings.Fields(page), " "), func(tag string) string {
		switch strings.ToLower(strings.Trim(tag, "<>/ ")) {
		case "br", "p", "div", "tr", "li", "h1", "h2", "h3", "h4":
			return "\n"
		case "td", "th":
			return " "
		}
		return ""
	})
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, Printable(html.UnescapeString(line)))
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), "[HTML]")
}

func htmlText(text string) string { return html.EscapeString(shorten(text, maxCell)) }

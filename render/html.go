package render

import (
	"fmt"
	"html"
	"strings"
)

// maxHTMLCell keeps one long value from swelling a notebook.
const maxHTMLCell = 200

// The styles are inline, since notebooks strip style sheets from untrusted
// output, and name no colour, so that they suit light and dark themes.
const (
	textStyle   = "text-align:left;white-space:pre-wrap"
	numberStyle = "text-align:right;font-variant-numeric:tabular-nums"
	faintStyle  = "opacity:0.65;font-weight:normal"
)

// HTML writes the table for a notebook, with each column's type below its name.
func (t Table) HTML() string {
	var page strings.Builder
	styles := make([]string, len(t.Schema.Fields))
	page.WriteString(`<div style="overflow-x:auto"><table>` + "\n<thead><tr>")
	for i, field := range t.Schema.Fields {
		styles[i] = textStyle
		if field.DataType.Kind().IsNumeric() {
			styles[i] = numberStyle
		}
		fmt.Fprintf(&page, `<th style="%s">%s<br><small style="%s">%s</small></th>`,
			styles[i], htmlText(field.Name), faintStyle, htmlText(field.DataType.SimpleString()))
	}
	page.WriteString("</tr></thead>\n<tbody>\n")
	for _, row := range t.Rows {
		page.WriteString("<tr>")
		for i, value := range row {
			content := `<i style="` + faintStyle + `">NULL</i>`
			if value != nil {
				content = htmlText(t.format(value, t.Schema.Fields[i].DataType))
			}
			fmt.Fprintf(&page, `<td style="%s">%s</td>`, styles[i], content)
		}
		page.WriteString("</tr>\n")
	}
	page.WriteString("</tbody></table></div>\n")
	if t.More {
		fmt.Fprintf(&page, `<small style="%s">%s</small>`+"\n", faintStyle, t.footer())
	}
	// These classes stop MathJax from reading "$5 to $9" as a formula.
	return `<div class="tex2jax_ignore mathjax_ignore">` + page.String() + "</div>"
}

func htmlText(text string) string { return html.EscapeString(shorten(text, maxHTMLCell)) }

package render

import (
	"fmt"
	"html"
	"strings"
)

// A notebook shows SVG as an image, which cannot see the page's colours. So a picture brings its own
// paper, and is legible whichever scheme the viewer tells it of. Classes only override the light colours.
const svgStyle = `<style>@media (prefers-color-scheme:dark){` +
	`.paper{fill:#111}.card{fill:#24282e}.ink{fill:#e6e8eb}.faint{fill:#a3abb5}.grid{stroke:#33383f}}</style>`

// The colours of pictures on light paper.
const (
	PaperColour = "#ffffff"
	InkColour   = "#1f2328"
	FaintColour = "#5f6873"
	GridColour  = "#e2e5e9"
	LineColour  = "#8a929c"
)

// SVGDocument puts shapes on paper. The title is for those who cannot see it.
func SVGDocument(title string, width, height float64, shapes string) string {
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0[1]f" height="%.0[2]f" viewBox="0 0 %.0[1]f %.0[2]f" role="img" aria-label="%[3]s" `+
		`font-family="system-ui,'Segoe UI',Helvetica,Arial,sans-serif">%s<rect class="paper" width="100%%" height="100%%" rx="6" fill="%s"/>`+"\n%s</svg>",
		width, height, XMLText(title), svgStyle, PaperColour, shapes)
}

// XMLText escapes text for an element or an attribute.
func XMLText(text string) string {
	return html.EscapeString(Printable(strings.ToValidUTF8(text, "\uFFFD")))
}

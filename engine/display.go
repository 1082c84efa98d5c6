package engine

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html"
	"image"
	"image/png"
	"net/http"
	"os"
	"strings"

	"gospark/engine/host"
	"gospark/render"
)

// maxContentBytes bounds one thing that a notebook must hold.
const maxContentBytes = 32 << 20

// Content is something to show, from HTML, Markdown, SVG or Image. Make it a cell's last value, or pass it to Display.
type Content struct{ mimeType, data, description string }

func newContent(mimeType, data, description string) Content {
	if len(data) > maxContentBytes {
		panic(invalidArgument("At most %s can be displayed at once, and this is %s.", render.Bytes(maxContentBytes), render.Bytes(int64(len(data)))))
	}
	return Content{mimeType, data, description}
}

// HTML is markup for a notebook; a terminal shows its text. The format is used as it is. Any values
// are put into it as fmt.Sprintf would, but escaped, so that data stays text:
//
//	HTML("<b>%s</b> has %d rows", name, df.Count())
func HTML(format string, values ...any) Content {
	if len(values) > 0 {
		format = fmt.Sprintf(format, mapSlice(values, func(value any) any { return escaped{value} })...)
	}
	return newContent("text/html", format, "")
}

// escaped formats its value as text within HTML.
type escaped struct{ value any }

func (e escaped) Format(to fmt.State, verb rune) {
	_, _ = to.Write([]byte(html.EscapeString(fmt.Sprintf(fmt.FormatString(to, verb), e.value))))
}

// Markdown is text that a notebook or a terminal sets with its headings, lists, tables and emphasis.
func Markdown(text string) Content { return newContent("text/markdown", text, "") }

// SVG is a drawing, from its markup. A terminal only says that there is one.
func SVG(markup string) Content {
	before, after, found := strings.Cut(markup, "<svg")
	if !found {
		panic(invalidArgument("SVG needs markup with an <svg> element. For a file, use Image(path)."))
	}
	if tag, _, _ := strings.Cut(after, ">"); !strings.Contains(tag, "xmlns=") { // a browser draws nothing without it
		markup = before + `<svg xmlns="http://www.w3.org/2000/svg"` + after
	}
	return newContent("image/svg+xml", markup, "[SVG image]")
}

// Image is a picture: an image.Image, or the path or the bytes of a PNG, JPEG, GIF, WebP or SVG file.
func Image(source any) Content {
	switch source := source.(type) {
	case image.Image:
		var file bytes.Buffer
		if err := png.Encode(&file, source); err != nil {
			panic(invalidArgument("The image cannot be shown: %v.", err))
		}
		return imageOf(file.Bytes())
	case []byte:
		return imageOf(source)
	case string:
		return imageOf(readImage(source))
	}
	panic(wrongType("Image", "a path, a []byte or an image.Image", source))
}

func readImage(path string) []byte {
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxContentBytes) {
		panic(invalidArgument("%s is not an image file of at most %s.", path, render.Bytes(maxContentBytes)))
	}
	data, err := os.ReadFile(path)
	if err != nil {
		panic(invalidArgument("The image cannot be read: %v.", err))
	}
	return data
}

func imageOf(data []byte) Content {
	switch mimeType := http.DetectContentType(data); {
	case mimeType == "image/png", mimeType == "image/jpeg", mimeType == "image/gif", mimeType == "image/webp":
		description := fmt.Sprintf("[%s image, %s]", strings.ToUpper(strings.TrimPrefix(mimeType, "image/")), render.Bytes(int64(len(data))))
		return newContent(mimeType, base64.StdEncoding.EncodeToString(data), description)
	case strings.HasPrefix(mimeType, "text/") && bytes.Contains(data, []byte("<svg")):
		return SVG(string(data))
	}
	panic(invalidArgument("The data is not a PNG, JPEG, GIF, WebP or SVG image."))
}

// MIMEBundle gives the content, and the text that stands for it in a terminal.
func (c Content) MIMEBundle() host.Bundle {
	text := c.description
	switch c.mimeType {
	case "":
		return host.Bundle{"text/plain": ""}
	case "text/html":
		text = render.HTMLText(c.data)
	case "text/markdown":
		text = render.MarkdownText(c.data, host.ScreenOf(activeOutput()))
	}
	return host.Bundle{"text/plain": text, c.mimeType: c.data}
}

// Display shows each value at once, as if it were a cell's last: a DataFrame, a chart, an
// image.Image, what HTML, Markdown, SVG and Image give, or any other value as text.
func Display(values ...any) {
	output := activeOutput()
	for _, value := range values {
		if presenter, ok := output.(host.Presenter); ok {
			output.Display(presenter.Present(value))
		} else if rich, ok := value.(host.Displayer); ok {
			output.Display(rich.MIMEBundle())
		} else {
			output.Display(host.Bundle{"text/plain": fmt.Sprint(value)})
		}
	}
}

func activeOutput() host.Sink {
	if session := activeSession.Load(); session != nil {
		return session.output()
	}
	return processHost{}
}

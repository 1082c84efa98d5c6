package chart

import (
	"bytes"
	"encoding/hex"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

const (
	// density is the pixels to a unit of the layout.
	density = 2
	// glyphSize is the size at which outlines are loaded, large enough not to be rounded.
	glyphSize = 256
)

// PNG draws the chart on white. Its font has Latin, Greek and Cyrillic letters.
func (c Chart) PNG() ([]byte, error) {
	typeface, err := sfnt.Parse(goregular.TTF)
	if err != nil {
		return nil, err
	}
	b := &bitmap{typeface: typeface}
	d := c.newDrawing(b)
	b.pixels = image.NewRGBA(image.Rect(0, 0, int(d.width)*density, int(d.height)*density))
	draw.Draw(b.pixels, b.pixels.Bounds(), image.White, image.Point{}, draw.Src)
	d.draw()
	var file bytes.Buffer
	err = png.Encode(&file, b.pixels)
	return file.Bytes(), err
}

type bitmap struct {
	pixels   *image.RGBA
	typeface *sfnt.Font
	raster   vector.Rasterizer
}

// fill paints the inside of closed outlines.
func (b *bitmap) fill(colour string, opacity float64, outlines ...[]spot) {
	var bounds image.Rectangle
	for _, outline := range outlines {
		for _, at := range outline {
			x, y := int(at.x*density), int(at.y*density)
			bounds = bounds.Union(image.Rect(x, y, x+2, y+2))
		}
	}
	bounds = bounds.Intersect(b.pixels.Bounds())
	b.raster.Reset(bounds.Dx(), bounds.Dy())
	for _, outline := range outlines {
		to := b.raster.MoveTo
		for _, at := range outline {
			to(float32(at.x*density)-float32(bounds.Min.X), float32(at.y*density)-float32(bounds.Min.Y))
			to = b.raster.LineTo
		}
		b.raster.ClosePath()
	}
	rgb, _ := hex.DecodeString(colour[1:]) // the colours are our own
	if !bounds.Empty() {
		b.raster.Draw(b.pixels, bounds, image.NewUniform(color.NRGBA{rgb[0], rgb[1], rgb[2], uint8(255 * opacity)}), image.Point{})
	}
}

func (b *bitmap) rect(from, to spot, colour string) {
	b.fill(colour, 1, []spot{from, {to.x, from.y}, to, {from.x, to.y}})
}

func (b *bitmap) line(through []spot, width float64, colour string) {
	for i := 1; i < len(through); i++ {
		from, to := through[i-1], through[i]
		sin, cos := math.Sincos(math.Atan2(to.y-from.y, to.x-from.x))
		dx, dy := -sin*width/2, cos*width/2
		b.fill(colour, 1, []spot{{from.x + dx, from.y + dy}, {to.x + dx, to.y + dy}, {to.x - dx, to.y - dy}, {from.x - dx, from.y - dy}})
		b.fill(colour, 1, circle(from, width/2))
	}
}

func (b *bitmap) dot(at spot, colour string, opacity float64) {
	b.fill(colour, opacity, circle(at, dotRadius))
}

func circle(centre spot, radius float64) []spot {
	outline := make([]spot, 16)
	for i := range outline {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(outline)))
		outline[i] = spot{centre.x + radius*cos, centre.y + radius*sin}
	}
	return outline
}

func (b *bitmap) text(at spot, text string, p pen) {
	outlines, width := b.letters(text)
	sin, cos := math.Sincos(-p.angle * math.Pi / 180)
	for _, outline := range outlines {
		for i, corner := range outline {
			x, y := (corner.x-p.anchor*width)*p.size, corner.y*p.size
			outline[i] = spot{at.x + x*cos - y*sin, at.y + x*sin + y*cos}
		}
	}
	b.fill(p.colour(), 1, outlines...)
}

// letters gives the outlines of text at size 1. A letter that the font lacks is a box.
func (b *bitmap) letters(text string) (outlines [][]spot, width float64) {
	const unit = 64 * glyphSize
	place := func(p fixed.Point26_6) spot { return spot{width + float64(p.X)/unit, float64(p.Y) / unit} }
	for _, r := range text {
		glyph, _ := b.typeface.GlyphIndex(nil, r)
		segments, _ := b.typeface.LoadGlyph(nil, glyph, unit, nil)
		for _, segment := range segments {
			if segment.Op == sfnt.SegmentOpMoveTo {
				outlines = append(outlines, nil)
			}
			outline := &outlines[len(outlines)-1]
			if segment.Op != sfnt.SegmentOpQuadTo {
				*outline = append(*outline, place(segment.Args[0]))
				continue
			}
			from, pull, to := (*outline)[len(*outline)-1], place(segment.Args[0]), place(segment.Args[1])
			*outline = append(*outline, spot{(from.x + 2*pull.x + to.x) / 4, (from.y + 2*pull.y + to.y) / 4}, to)
		}
		advance, _ := b.typeface.GlyphAdvance(nil, glyph, unit, font.HintingNone)
		width += float64(advance) / unit
	}
	return outlines, width
}

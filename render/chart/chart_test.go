package chart

import (
	"bytes"
	"cmp"
	"encoding/json"
	"encoding/xml"
	"image/png"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gospark/render"
)

func randomChart(random *rand.Rand) Chart {
	labels := []string{"<script>", "日本語", `"&`, "", strings.Repeat("long ", 20), "a", "b"}
	axis := func(scales int) (Axis, func() float64) {
		a := Axis{Title: labels[random.IntN(len(labels))], Scale: Scale(random.IntN(scales)), Labels: labels}
		sizes := []float64{0, 5e-324, 1e-9, 1, 1e3, 1e12, 1e15}
		if a.Scale == Numbers {
			sizes = append(sizes, 1e19, 1e289)
		}
		centre, spread := sizes[random.IntN(len(sizes))], sizes[random.IntN(len(sizes))]
		return a, func() float64 {
			if a.Scale == Categories {
				return float64(random.IntN(len(labels)))
			}
			return centre + spread*(random.Float64()-0.5)
		}
	}
	c := Chart{Kind: []Kind{Bar, Line, Scatter, Histogram}[random.IntN(4)], Title: labels[random.IntN(len(labels))]}
	c.Series = Axis{Scale: Categories, Labels: labels[:random.IntN(len(labels))]}
	var x, y func() float64
	for c.X, x = axis(5); (c.X.Scale == Categories) != (c.Kind == Bar) && c.Kind != Line; {
		c.X, x = axis(5)
	}
	c.Y, y = axis(2)
	for range random.IntN(12) {
		p := Point{X: x(), Y: y(), Series: random.IntN(c.seriesCount()), Rows: 1 + random.Int64N(3)}
		_, p.End = c.X.Scale.Widen(p.X, p.X)
		c.Points = append(c.Points, p)
	}
	slices.SortFunc(c.Points, func(a, b Point) int { return cmp.Compare(a.X, b.X) })
	return c
}

func TestAnyPointsDrawInEveryForm(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for i := range 1000 {
		c := randomChart(random)
		var spec struct{ Data struct{ Values []any } }
		if err := json.Unmarshal([]byte(c.VegaLite()), &spec); err != nil || len(spec.Data.Values) != len(c.Points) {
			t.Fatalf("%v in %s", err, c.VegaLite())
		}
		picture := c.SVG()
		if err := xml.Unmarshal([]byte(picture), new(struct{})); err != nil || strings.Contains(picture, "<script") || strings.Contains(picture, "NaN") {
			t.Fatalf("%v in %s", err, picture)
		}
		screen := render.Screen{Columns: 50 + random.IntN(80)}
		for line := range strings.Lines(c.Text(screen)) {
			if render.TextWidth(line) > screen.Columns {
				t.Fatalf("wider than %d:\n%s", screen.Columns, c.Text(screen))
			}
		}
		if i%200 == 0 {
			file, err := c.PNG()
			if _, decodeErr := png.Decode(bytes.NewReader(file)); err != nil || decodeErr != nil {
				t.Fatal(err, decodeErr)
			}
		}
	}
}

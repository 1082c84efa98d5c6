package chart

import (
	"encoding/json"
	"strconv"
)

// VegaLiteType is the MIME type of VegaLite's text.
const VegaLiteType = "application/vnd.vegalite.v5+json"

type object = map[string]any

// VegaLite gives the chart's specification, with its points in it. Their fields are x, y, series, end and rows,
// since Vega would read the dots and brackets of a column's name as a path.
func (c Chart) VegaLite() string {
	encoding := object{"x": c.X.channel("x"), "y": c.Y.channel("y")}
	x, y := encoding["x"].(object), encoding["y"].(object)
	tooltip := []object{c.X.field("x"), c.Y.field("y")}
	mark := object{"type": "bar", "color": palette[0]}
	switch c.Kind {
	case Histogram:
		encoding["x2"], x["bin"], y["stack"] = object{"field": "end"}, object{"binned": true}, true
		if c.X.Scale.isTime() {
			delete(x, "bin")
			mark["orient"], mark["x2Offset"] = "vertical", -1
		}
		tooltip = append(tooltip, Axis{Title: "up to", Scale: c.X.Scale}.field("end"))
	case Line:
		mark["type"], mark["point"] = "line", len(c.Points) <= maxCorners*c.seriesCount()
		y["scale"] = object{"zero": false}
	case Scatter:
		mark["type"], mark["size"] = "circle", 28
		y["scale"].(object)["zero"] = false
	}
	if c.Kind == Scatter && c.mostRows() > 1 {
		encoding["opacity"] = object{"field": "rows", "type": "quantitative", "legend": nil, "scale": object{"type": "log", "range": []float64{leastOpacity, 1}}}
		tooltip = append(tooltip, Axis{Title: "rows"}.field("rows"))
	}
	if len(c.Series.Labels) > 0 {
		colour := c.Series.field("series")
		colour["scale"] = object{"domain": c.Series.Labels, "range": palette[:len(c.Series.Labels)]}
		encoding["color"], tooltip = colour, append(tooltip, c.Series.field("series"))
		if c.Kind == Bar {
			encoding["xOffset"] = object{"field": "series", "type": "nominal", "scale": object{"domain": c.Series.Labels}}
		}
	}
	if c.Kind == Bar {
		x["axis"].(object)["labelAngle"] = -c.newDrawing(nil).labelAngle
	}
	encoding["tooltip"] = tooltip
	spec := object{
		"$schema": "https://vega.github.io/schema/vega-lite/v5.json", "width": plotWidth, "height": plotHeight, "background": "transparent",
		"data": object{"values": c.values()}, "mark": mark, "encoding": encoding,
		"config": object{"point": object{"color": palette[0]}, "axis": object{"gridOpacity": 0.4}, "view": object{"stroke": nil}},
	}
	if c.Title != "" {
		spec["title"] = object{"text": c.Title, "subtitle": c.Note, "anchor": "start", "fontSize": 15}
	} else if c.Note != "" { // Vega drops the subtitle of an empty title
		spec["title"] = object{"text": " ", "subtitle": c.Note, "anchor": "start", "fontSize": 1}
	}
	text, _ := json.Marshal(spec) // it holds only strings and finite numbers
	return string(text)
}

func (c Chart) values() []object {
	values := make([]object, len(c.Points))
	for i, p := range c.Points {
		values[i] = object{"x": c.X.value(p.X), "y": c.Y.value(p.Y)}
		if len(c.Series.Labels) > 0 {
			values[i]["series"] = c.Series.Labels[p.Series]
		}
		switch c.Kind {
		case Histogram:
			values[i]["end"] = c.X.value(p.End)
		case Scatter:
			values[i]["rows"] = p.Rows
		}
	}
	return values
}

func (a Axis) value(v float64) any {
	switch {
	case a.Scale == Categories:
		return a.Labels[int(v)]
	case a.Scale.isTime():
		return timeOf(v).Format("2006-01-02T15:04:05.000Z")
	}
	return json.Number(strconv.FormatFloat(v, 'g', 15, 64))
}

func (a Axis) field(name string) object {
	field := object{"field": name, "title": a.Title, "type": "quantitative"}
	switch a.Scale {
	case Categories:
		field["type"] = "nominal"
	case Times:
		field["type"], field["timeUnit"] = "temporal", "utcyearmonthdatehoursminutesseconds"
	case Dates:
		field["type"], field["timeUnit"] = "temporal", "utcyearmonthdate"
	}
	return field
}

func (a Axis) channel(name string) object {
	channel := a.field(name)
	delete(channel, "timeUnit")
	switch {
	case a.Scale == Categories:
		channel["scale"], channel["axis"] = object{"domain": append([]string{}, a.Labels...)}, object{"labelOverlap": len(a.Labels) > 50}
	case a.Scale.isTime():
		channel["scale"], channel["axis"] = object{"type": "utc"}, object{"tickCount": 7, "labelSeparation": 8}
	case name == "x":
		channel["scale"] = object{"zero": false}
	default:
		channel["scale"] = object{}
	}
	if a.Scale == Integers {
		channel["axis"] = object{"tickMinStep": 1}
		if name == "x" { // which may be years
			channel["axis"].(object)["labelExpr"] = "abs(datum.value) < 10000 ? '' + datum.value : datum.label"
		}
	}
	return channel
}

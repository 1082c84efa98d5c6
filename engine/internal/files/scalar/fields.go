package scalar

import (
	"math"

	"gospark/engine/internal/cast"
	"gospark/engine/internal/column"
	"gospark/engine/internal/simd"
	"gospark/plans/types"
)

// Fields is a column of a batch of delimited text. Its usual values are read where they lie, and only the odd ones become strings.
type Fields struct {
	Rows int
	// Raw, if not nil, has the fields as they are written. An empty one is null, and a number or a date is not.
	Raw *simd.Fields
	// Texts gives what some rows say, nil meaning all, and which of those are not null.
	Texts func(rows []int32) ([]string, column.Bitmap)
}

// shapes says how each field is spelt.
type shapes []int8

func (h shapes) between(low, high int64, s *column.Scratch) column.Bitmap {
	rows := s.Bitmap(len(h), false)
	simd.Range(rows, simd.Of(h), low, high)
	return rows
}

// odd lists the rows that are not empty and whose shape is past most.
func (h shapes) odd(most int64, s *column.Scratch) []int32 {
	odd := h.between(most+1, simd.Odd, s)
	for i, empty := range h.between(simd.Empty, simd.Empty, s) {
		odd[i] &^= empty
	}
	return odd.Selection(len(h), s)
}

// ParseFields is Parse for fields.
func (p *Parser) ParseFields(f Fields, s *column.Scratch) *column.Vector {
	h, point := shapes(column.Alloc[int8](s, f.Rows)), byte('.')
	if p.Numbers == CommaWithGroups || p.Numbers == PointOrComma {
		point = ','
	}
	var v *column.Vector
	switch kind := p.Type.Kind(); {
	case f.Raw == nil:
	case kind == types.Double:
		values := column.Alloc[float64](s, f.Rows)
		simd.Doubles(values, h, *f.Raw, point)
		v = complete(p, f, values, h, simd.MostPlaces, (*column.Vector).Float64s, s)
	case kind == types.Date && p.date == nil:
		values := column.Alloc[int64](s, f.Rows)
		simd.Dates(values, h, *f.Raw)
		v = complete(p, f, values, h, simd.Whole, (*column.Vector).Int64s, s)
	case kind.IsIntegral(), kind == types.Decimal && column.ClassOf(p.Type) == column.Ints:
		values := column.Alloc[int64](s, f.Rows)
		if simd.Numbers(values, h, *f.Raw, point); p.fit(values, h) {
			v = complete(p, f, values, h, simd.Whole, (*column.Vector).Int64s, s)
		}
	}
	if v == nil {
		texts, valid := f.Texts(nil)
		return p.Parse(texts, valid, s)
	}
	return v
}

// fit brings numbers to the parser's scale, which makes their shapes Whole. It fails if the type may not hold them.
func (p *Parser) fit(values []int64, h shapes) bool {
	t, isDecimal := p.Type.(types.DecimalType)
	if low, high := simd.MinMax(simd.Of(values)); !isDecimal {
		least, most := cast.IntegerRange(p.Type.Kind())
		return least <= low && high <= most
	}
	for row, shape := range h {
		if shift := t.Scale - max(0, int(shape)-1); shape <= simd.MostPlaces && shift >= 0 {
			if limit := powers[t.Precision-shift]; values[row] <= -limit || values[row] >= limit {
				return false
			}
			values[row], h[row] = values[row]*powers[shift], simd.Whole
		}
	}
	return true
}

// complete parses the rows whose shape is past most, and makes the vector.
func complete[T int64 | float64](p *Parser, f Fields, values []T, h shapes, most int64,
	read func(*column.Vector, *column.Scratch) []T, s *column.Scratch,
) *column.Vector {
	p.Bad = p.Bad[:0]
	valid := h.between(0, most, s)
	if valid.Count(f.Rows) == f.Rows {
		return column.Of(p.Type, values, nil, s)
	}
	if odd := h.odd(most, s); len(odd) > 0 {
		texts, present := f.Texts(odd)
		for i, value := range read(p.Parse(texts, present, s), s) {
			if values[odd[i]] = value; present.Get(i) {
				valid.Set(int(odd[i]))
			}
		}
		for i, row := range p.Bad {
			p.Bad[i] = int(odd[row])
		}
	}
	if valid.Count(f.Rows) == f.Rows {
		valid = nil
	}
	return column.Of(p.Type, values, valid, s)
}

// AddFields is AddAll for fields. Those that are like the values before them are passed over.
func (g *Guess) AddFields(f Fields, style *Style, s *column.Scratch) {
	var rows []int32
	if f.Raw != nil && style.isUsual() {
		if rows = g.unlike(f, s); rows != nil && len(rows) == 0 {
			return
		}
	}
	texts, _ := f.Texts(rows)
	g.AddAll(texts, style)
}

// unlike lists the rows that may change the guess, or is nil for all.
func (g *Guess) unlike(f Fields, s *column.Scratch) []int32 {
	values, h := column.Alloc[int64](s, f.Rows), shapes(column.Alloc[int8](s, f.Rows))
	fits, point, most, limit := asAnything&^g.ruledOut, byte('.'), int64(simd.Whole), powers[exactDigits]-1
	switch {
	case fits == asAnyDate|asAnyTime:
		simd.Dates(values, h, *f.Raw)
		return h.odd(simd.Whole, s)
	case fits&^asAnyNumber != 0:
		return nil
	case fits&asInt != 0:
		limit = math.MaxInt32
	case fits == asCommaDouble && g.clearComma:
		point, most = ',', simd.MostPlaces
	case fits&(asLong|asCommaDouble) == 0 && g.clearPoint:
		most = simd.MostPlaces
	}
	simd.Numbers(values, h, *f.Raw, point)
	if low, high := simd.MinMax(simd.Of(values)); low < -limit || high > limit {
		return nil
	}
	return h.odd(most, s)
}

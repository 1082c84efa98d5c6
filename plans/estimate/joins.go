package estimate

import (
	"gospark/plans/expr"
	"gospark/plans/logical"
)

// Key describes one side of a join's equality.
type Key struct{ *column }

// Key describes x, which is over a plan of that many rows that Rows has seen.
func (e *Estimator) Key(x expr.Expr, rows float64) Key {
	if c := e.column(x); c.table != nil {
		return Key{c}
	}
	return Key{&column{table: &table{rows: rows, kept: rows}, distinct: max(1, rows)}}
}

// Narrower reports whether k has fewer values than other.
func (k Key) Narrower(other Key) bool {
	return min(k.remaining(), k.table.kept) < min(other.remaining(), other.table.kept)
}

// KeyPair is an equality between a join's sides.
type KeyPair struct{ Left, Right Key }

// values estimates how many values the keys are spread over, so that two rows
// match with a chance of one in that many. The side with fewer values is taken
// to have only values that the other has.
func (p KeyPair) values(leftRows, rightRows float64) float64 {
	spread := func(k, other Key, rows float64) float64 {
		if !k.counted && k.table.rows > other.table.rows {
			return 1 // A foreign key, for all that we know.
		}
		return min(k.remaining(), k.table.kept, rows)
	}
	shared := min(p.Left.remaining(), p.Right.remaining())
	return max(1, shared, spread(p.Left, p.Right, leftRows), spread(p.Right, p.Left, rightRows))
}

// JoinRows estimates the pairs of rows whose keys are all equal.
func JoinRows(leftRows, rightRows float64, pairs []KeyPair) float64 {
	rows := leftRows * rightRows
	for i, pair := range pairs {
		widest, product, first := 1.0, 1.0, true
		for j, other := range pairs {
			if other.Left.table == pair.Left.table && other.Right.table == pair.Right.table {
				values := other.values(leftRows, rightRows)
				widest, product, first = max(widest, values), product*values, first && j >= i
			}
		}
		// Several keys between two tables are taken as one, which cannot have more values than the smaller has rows.
		if first {
			rows /= max(widest, min(product, pair.Left.table.rows, pair.Right.table.rows))
		}
	}
	return atLeastOne(rows, leftRows*rightRows)
}

func (e *Estimator) join(p *logical.Join) float64 {
	left, right := e.Rows(p.Left), e.Rows(p.Right)
	columns := expr.SetOf(p.Left.Output())
	var pairs []KeyPair
	var rest []expr.Expr
	for _, conjunct := range expr.Conjuncts(p.Condition) {
		if equality, ok := logical.AsNullAwareEquality(conjunct); ok {
			conjunct = equality
		}
		if key, ok := logical.AsJoinKey(conjunct, columns); ok {
			pairs = append(pairs, KeyPair{Left: e.Key(key.Left, left), Right: e.Key(key.Right, right)})
		} else {
			rest = append(rest, conjunct)
		}
	}
	matches := atLeastOne(JoinRows(left, right, pairs)*e.Selectivity(rest), left*right)
	switch p.Type {
	case logical.LeftOuter:
		return max(matches, left)
	case logical.RightOuter:
		return max(matches, right)
	case logical.FullOuter:
		return max(matches, left, right)
	case logical.LeftSemi:
		return min(matches, left*matchedFraction(pairs, right))
	case logical.LeftAnti:
		return max(left-min(matches, left*matchedFraction(pairs, right)), left*unknownTest)
	case logical.Existence:
		return left
	}
	return matches
}

// matchedFraction bounds the share of the left side's values that the right side has.
func matchedFraction(pairs []KeyPair, rightRows float64) float64 {
	fraction := 1.0
	for _, pair := range pairs {
		if pair.Left.counted {
			fraction = min(fraction, min(pair.Right.remaining(), pair.Right.table.kept, rightRows)/pair.Left.remaining())
		}
	}
	return fraction
}

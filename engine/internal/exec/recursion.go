package exec

import (
	"gospark/plans/physical"
	"gospark/plans/sqlerr"
)

// maxRecursionRows is Spark's default limit on the rows of a recursive query.
const maxRecursionRows = 1_000_000

func (r *run) openRecursion(p *physical.Recursion) (stream, error) {
	round, err := r.materialize(p.Anchor, "recursion")
	var result partitioned
	for level, rows := 1, 0; err == nil; level++ {
		if round.rows() == 0 && (r.job != nil || level > 1) {
			return result.single(), nil
		}
		if level > p.MaxRounds {
			return stream{}, sqlerr.New("RECURSION_LEVEL_LIMIT_EXCEEDED",
				"Recursion level limit %d reached but query has not exhausted, try increasing it with MAX RECURSION LEVEL.", p.MaxRounds)
		}
		if rows += round.rows(); rows > maxRecursionRows {
			return stream{}, sqlerr.New("RECURSION_ROW_LIMIT_EXCEEDED",
				"Recursion row limit %d reached but query has not exhausted.", maxRecursionRows)
		}
		if result = append(result, round...); p.EnoughRows > 0 && int64(rows) >= p.EnoughRows {
			return result.single(), nil
		}
		r.rounds[p.ID] = round
		r.forgetShuffles(p.Step)
		round, err = r.materialize(p.Step, "recursion")
	}
	return stream{}, err
}

// forgetShuffles makes the reused exchanges of p run again, since their input has changed.
func (r *run) forgetShuffles(p physical.Plan) {
	if exchange, ok := p.(*physical.Exchange); ok && r.shuffles[exchange] != nil {
		r.shuffles[exchange] = nil
	}
	for _, child := range p.Children() {
		r.forgetShuffles(child)
	}
}

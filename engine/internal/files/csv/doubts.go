package csv

import (
	"context"
	"fmt"
	"io"

	"gospark/engine/internal/files/content"
	"gospark/engine/internal/files/format"
	"gospark/engine/internal/files/scalar"
	"gospark/plans/types"
)

const (
	// doubtRows is how many of the first rows say what a column mostly holds.
	doubtRows = 100
	maxDoubts = 5
)

// explainText tells of each column that was inferred as text although it mostly holds numbers or dates.
func (t *table) explainText(ctx context.Context, f *file, guesses []scalar.Guess, notice func(string)) error {
	return f.Use(ctx, func(stored io.ReaderAt) error {
		return f.eachBatch(ctx, stored, content.Span{From: f.start, To: content.End}, doubtRows, func(r *records) error {
			told := 0
			for i, field := range t.schema.Fields {
				if field.DataType != types.String || f.fields[i] < 0 || told == maxDoubts {
					continue
				}
				texts, _ := r.texts(f.fields[i], nil)
				if doubt := describeDoubt(guesses[i], texts); doubt != "" {
					told++
					notice(fmt.Sprintf("The column %s is read as STRING, because %s.", types.QuoteName(field.Name), doubt))
				}
			}
			return content.ErrStop
		})
	})
}

func describeDoubt(guess scalar.Guess, first []string) string {
	typed, filled, example := 0, 0, ""
	for _, text := range first {
		if text != "" {
			filled++
		}
		if scalar.LooksLikeData(text) {
			if typed++; len(text) > len(example) {
				example = text
			}
		}
	}
	switch {
	case 3*typed < 2*filled || typed == 0:
		return ""
	case guess.HasDates():
		return format.Excerpt(example) + " may have the day or the month first. Set the option dateFormat"
	case !guess.IsText():
		return format.Excerpt(example) + " may have decimals or thousands. Set the option locale"
	case guess.Misfit() != "":
		return "of its value " + format.Excerpt(guess.Misfit()) + ". If that stands for a missing value, set the option nullValue; " +
			"if its row is no data, filter it out and cast the column"
	}
	return ""
}

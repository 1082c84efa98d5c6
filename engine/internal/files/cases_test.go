package files

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gospark/plans/parser"
)

var update = flag.Bool("update", false, "rewrite the expected results in testdata")

// unseen spells the bytes that a text editor would hide or change.
var unseen = strings.NewReplacer("<EOF>\n", "", "<CR>\n", "\r", "<CRLF>\n", "\r\n", "<TAB>", "\t", "<SP>", " ",
	"<BOM>", "\uFEFF", "<E9>", "\xe9", "<FF>", "\xff", "<FE>", "\xfe", "<0>", "\x00")

// TestCases reads the files of each block in testdata/*.txt. A block is "== name" and then sections:
// "-- file NAME" with content, "-- option name=value", "-- schema DDL", "-- path GLOB" and last "-- want".
func TestCases(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txt")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var rewritten strings.Builder
		for _, block := range strings.Split("\n"+string(text), "\n== ")[1:] {
			given, want, _ := strings.Cut(block, "-- want\n")
			name, _, _ := strings.Cut(given, "\n")
			t.Run(filepath.Base(path)+"/"+name, func(t *testing.T) {
				for _, batchSize := range []int{1, 2048} {
					got := runCase(t, given, batchSize)
					if *update && batchSize == 1 {
						want = got
					} else if strings.TrimSpace(got) != strings.TrimSpace(want) {
						t.Errorf("in batches of %d, got\n%swant\n%s", batchSize, got, want)
					}
				}
			})
			rewritten.WriteString("\n== " + given + "-- want\n" + strings.TrimSpace(want) + "\n")
		}
		if *update {
			put(t, path, rewritten.String()[1:])
		}
	}
}

func runCase(t *testing.T, given string, batchSize int) string {
	folder := t.TempDir()
	spec := ReadSpec{Paths: []string{folder}, Options: map[string]string{}}
	for _, section := range strings.Split(given+"-- ", "\n-- ")[1:] {
		heading, body, hasBody := strings.Cut(section, "\n")
		switch kind, argument, _ := strings.Cut(heading, " "); kind {
		case "file":
			if hasBody {
				body += "\n"
			}
			put(t, filepath.Join(folder, argument), unseen.Replace(body))
			spec.Format = strings.Replace(filepath.Ext(argument), "txt", "text", 1)[1:]
		case "option":
			for option := range strings.FieldsSeq(argument) {
				name, value, _ := strings.Cut(option, "=")
				spec.Options[name] = strings.ReplaceAll(unseen.Replace(value), "$DIR", folder)
			}
		case "path":
			spec.Paths = []string{filepath.Join(folder, argument)}
		case "schema":
			var err error
			if spec.Schema, err = parser.Schema(argument); err != nil {
				t.Fatal(err)
			}
		}
	}
	settings := testSettings()
	settings.BatchSize = batchSize
	var notices string
	spec.Notice = func(text string) { notices += "notice: " + text + "\n" }
	got, err := read(t, spec, settings)
	if err != nil {
		return strings.ReplaceAll(err.Error(), folder, "$DIR") + "\n"
	}
	return notices + got.String()
}

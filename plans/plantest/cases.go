package plantest

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the expected text of case files")

// RunCases checks each block of a file: a line of directions, a query, "----" and the text that answer
// must give for them. Blocks are parted by a line of "====". Column IDs count from 1 in each.
func RunCases(t *testing.T, path string, answer func(t *testing.T, directions, sql string) string) {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	const separator = "====\n"
	blocks := regexp.MustCompile("(?m)^"+separator).Split(string(content), -1)
	for i, block := range blocks {
		question, want, _ := strings.Cut(block, "----\n")
		directions, sql, _ := strings.Cut(question, "\n")
		t.Run(fmt.Sprint(i+1), func(t *testing.T) {
			got := renumber(answer(t, directions, sql))
			if blocks[i] = question + "----\n" + got; got != want && !*update {
				t.Errorf("%sgot:\n%swant:\n%s", question, got, want)
			}
		})
	}
	if *update {
		if err := os.WriteFile(path, []byte(strings.Join(blocks, separator)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func renumber(text string) string {
	numbers := map[string]int{}
	return regexp.MustCompile(`#\d+`).ReplaceAllStringFunc(text, func(id string) string {
		if numbers[id] == 0 {
			numbers[id] = len(numbers) + 1
		}
		return "#" + strconv.Itoa(numbers[id])
	})
}

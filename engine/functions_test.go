package engine

import (
	"strings"
	"testing"
)

func TestFunctionsRefuseWhatTheyCannotAnswer(t *testing.T) {
	spark, _ := testSession(t)
	for call, named := range map[string]string{
		`repeat('ab', 2000000000)`:                              "longer than 64 MB",
		`space(2147483647)`:                                     "longer than 64 MB",
		`lpad('a', 2000000000, 'b')`:                            "longer than 64 MB",
		`replace(space(100000), ' ', space(100000))`:            "longer than 64 MB",
		`regexp_replace(space(100000), ' ', space(100000))`:     "longer than 64 MB",
		`format_string('%2000000000d', 1)`:                      "longer than 64 MB",
		`randstr(2000000000)`:                                   "longer than 64 MB",
		`levenshtein(space(100000), space(100000))`:             "levenshtein",
		`'a' RLIKE repeat('(', 100000)`:                         "nesting",
		`'a' RLIKE '(?U)\\w'`:                                   "the flag U",
		`format_string('%tY', 1L)`:                              "%t",
		`format_number(1, '0.0E0')`:                             "0.0E0",
		`from_json('{}', 'a INT', map('allowComments', 'yes'))`: "allowComments",
		`java_method('java.lang.Math', 'abs', 1)`:               "the function java_method",
	} {
		err := Try(func() { spark.SQL("SELECT " + call).Collect() })
		if err == nil || !strings.Contains(err.Error(), named) {
			t.Errorf("%s gives %v, which should say %q", call, err, named)
		}
	}
}

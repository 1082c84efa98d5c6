// Package pattern holds LIKE and the functions on Java's regular expressions.
// It may import define, text, column, eval and plans.
package pattern

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/functions/define"
	"gospark/engine/internal/functions/text"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

const (
	str     = types.String
	integer = types.Integer
)

// Definitions lists the functions that match patterns.
func Definitions() []define.Definition {
	return []define.Definition{
		define.New("like", "str, pattern, 'escape?", "matches all of str, with % for any run of characters and _ for one.", likeFunction(false)),
		define.New("ilike", "str, pattern, 'escape?", "is like, ignoring case.", likeFunction(true)),
		define.New("rlike regexp regexp_like", "str, regexp", "reports whether a Java regular expression matches somewhere in str.",
			define.Takes(str, str).Gives(types.Boolean, define.Prepare(rlike)).Shouted().Folds(1).Check(safeIfLinear)),
		define.New("regexp_replace", "str, 'regexp, 'replacement, 'start?", "replaces every match from start on; $1 in replacement is the first group.",
			define.Takes(str, str, str, integer).Gives(str, define.Prepare(regexpReplace)).Defaults(define.Int(1)).Constant(3).Check(checkStart)),
		define.New("regexp_extract", "str, 'regexp, 'group?", "returns a group of the first match, by default group 1, or an empty string.",
			define.Takes(str, str, integer).Gives(str, searching(extract)).Defaults(define.Int(1))),
		define.New("regexp_extract_all", "str, regexp, 'group?", "returns a group of every match, by default group 1.",
			define.Takes(str, str, integer).Gives(&types.ArrayType{Element: str, ContainsNull: true}, listing(extractAll)).Defaults(define.Int(1))),
		define.New("regexp_count", "str, regexp", "counts the matches in str.", define.Takes(str, str).Gives(integer, searching(count))),
		define.New("regexp_substr", "str, regexp", "returns the first match, or NULL.",
			define.Takes(str, str).Gives(str, searching(firstMatch)).Nullable()),
		define.New("regexp_instr", "str, regexp, 'group?", "returns the position of the first match, counting from 1, or 0.",
			define.Takes(str, str, integer).Gives(integer, searching(position)).Defaults(define.Int(0))),
		define.New("split", "str, 'regexp, limit?", "splits str at the matches, into at most limit parts if that is positive.",
			define.Takes(str, str, integer).Gives(&types.ArrayType{Element: str}, define.Prepare(splitFunction)).Defaults(define.Int(-1)).Folds(1).Check(safeIfLinear)),
		define.New("str_to_map", "str, pairDelimiter?, keyDelimiter?", "splits str into a map with two regular expressions, by default a comma and a colon.",
			define.Takes(str, str, str).Gives(&types.MapType{Key: str, Value: str, ValueContainsNull: true}, define.Prepare(stringToMap)).
				Defaults(define.Text(","), define.Text(":"))),
	}
}

// search is one row of a call whose first arguments are a subject and a regular expression.
type search struct {
	*regex
	subject string
	args    []*column.Vector
	row     int
}

// prepared gives each task a body that compiles a pattern only when it changes.
func prepared(body func(at func(args []*column.Vector, row int) (search, error)) define.Body) define.Body {
	return define.Prepare(func(call *expr.Call, _ *eval.Env) (define.Body, error) {
		if r := linearConstant(call); r != nil {
			return body(func(args []*column.Vector, row int) (search, error) {
				return search{r, args[0].StringAt(row), args, row}, nil
			}), nil
		}
		compile := define.Memo(compileRegex)
		return body(func(args []*column.Vector, row int) (search, error) {
			r, err := compile(args[1].StringAt(row))
			return search{r, args[0].StringAt(row), args, row}, err
		}), nil
	})
}

// linearConstant compiles a call's pattern if that is a valid constant that needs no backtracking.
func linearConstant(call *expr.Call) *regex {
	if source, ok := define.Literal[string](call.Args[1]); ok {
		if r, err := compileRegex(source); err == nil && r.linear != nil {
			return r
		}
	}
	return nil
}

func rlike(call *expr.Call, _ *eval.Env) (define.Body, error) {
	// Only a $ can send a linear pattern to the engine that may run out of time.
	if r := linearConstant(call); r != nil && !r.hasEnd {
		return text.Screened(r.required, r.matchEach), nil
	}
	return searching(matches), nil
}

func regexpReplace(call *expr.Call, _ *eval.Env) (define.Body, error) {
	r, body := linearConstant(call), writing(replaceMatches)
	replacement, isConstant := define.Literal[string](call.Args[2])
	if start, _ := define.Literal[int64](call.Args[3]); r != nil && isConstant && start == 1 && !strings.ContainsAny(replacement, `$\`) {
		return text.Replacing(body, r.finder, replacement), nil
	}
	return body, nil
}

func splitFunction(call *expr.Call, _ *eval.Env) (define.Body, error) {
	limit, isConstant := define.Literal[int64](call.Args[2])
	if r := linearConstant(call); r != nil && isConstant && limit <= 0 {
		return text.Splitting(listing(split), r.finder, call.Type()), nil
	}
	return listing(split), nil
}

func searching[R define.Scalar](f func(search) (R, error)) define.Body {
	return prepared(func(at func([]*column.Vector, int) (search, error)) define.Body {
		return define.Try(func(args []*column.Vector, row int) (result R, _ error) {
			s, err := at(args, row)
			if err != nil {
				return result, err
			}
			return f(s)
		})
	})
}

func writing(f func([]byte, search) ([]byte, error)) define.Body {
	return prepared(func(at func([]*column.Vector, int) (search, error)) define.Body {
		return define.Append(func(out []byte, args []*column.Vector, row int) ([]byte, error) {
			s, err := at(args, row)
			if err != nil {
				return nil, err
			}
			return f(out, s)
		})
	})
}

// listing is the body of a function that gives an array of strings.
func listing(f func(search, func(string)) error) define.Body {
	return prepared(func(at func([]*column.Vector, int) (search, error)) define.Body {
		return define.Parts(func(add func(string), args []*column.Vector, row int) error {
			s, err := at(args, row)
			if err != nil {
				return err
			}
			return f(s, add)
		})
	})
}

// safeIfLinear lets the optimizer move a call whose pattern is valid and cannot run out of time.
func safeIfLinear(_ string, args []expr.Expr, signature *expr.Signature) error {
	if source, ok := define.Literal[string](args[1]); ok {
		r, err := compileRegex(source)
		signature.MayFail = err != nil || r.linear == nil
	}
	return nil
}

func checkStart(name string, args []expr.Expr, _ *expr.Signature) error {
	if start, ok := define.Literal[int64](args[3]); ok && start < 1 {
		return expr.Mismatch("VALUE_OUT_OF_RANGE", name, args, "The position must be positive, not %d.", start)
	}
	return nil
}

func matches(s search) (bool, error) { return s.matches(s.subject) }

func count(s search) (int64, error) {
	found, err := s.find(s.subject, -1)
	return int64(len(found) / s.stride()), err
}

func firstMatch(s search) (string, error) {
	found, err := s.find(s.subject, 1)
	if err != nil {
		return "", err
	}
	if len(found) == 0 || found[0] == found[1] {
		return "", define.ErrNull
	}
	return group(s.subject, found, 0), nil
}

// position counts in UTF-16 units, as Java does.
func position(s search) (int64, error) {
	found, err := s.find(s.subject, 1)
	if len(found) == 0 {
		return 0, err
	}
	units := 1
	for _, r := range s.subject[:found[0]] {
		units += utf16.RuneLen(r)
	}
	return int64(units), nil
}

func group(subject string, match []int, index int) string {
	if match[2*index] < 0 {
		return ""
	}
	return subject[match[2*index]:match[2*index+1]]
}

// extractGroups gives the group that the third argument names, of the first limit matches.
func (s search) extractGroups(limit int, add func(string)) error {
	found, err := s.find(s.subject, limit)
	index := int(s.args[2].IntAt(s.row))
	if len(found) > 0 && (index < 0 || index > s.groups) {
		return sqlerr.New("INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX", "The group index should be between 0 and %d, but it is %d.", s.groups, index)
	}
	for match := range slices.Chunk(found, s.stride()) {
		add(group(s.subject, match, index))
	}
	return err
}

func extract(s search) (extracted string, err error) {
	err = s.extractGroups(1, func(part string) { extracted = part })
	return extracted, err
}

func extractAll(s search, add func(string)) error { return s.extractGroups(-1, add) }

func replaceMatches(out []byte, s search) ([]byte, error) {
	start, replacement := s.args[3].IntAt(s.row), s.args[2].StringAt(s.row)
	skipped := text.Advance(s.subject, start-1)
	if skipped > 0 && skipped == len(s.subject) || skipped == 0 && start > 1 {
		return append(out, s.subject...), nil
	}
	subject, begin := s.subject[skipped:], len(out)
	found, err := s.find(subject, -1)
	out = append(out, s.subject[:skipped]...)
	copied := 0
	for ; err == nil && len(found) > 0; found = found[s.stride():] {
		out, err = s.expand(append(out, subject[copied:found[0]]...), replacement, subject, found)
		if copied = found[1]; len(out)-begin > define.MaxValueBytes {
			return nil, define.TooLong("regexp_replace")
		}
	}
	return append(out, subject[copied:]...), err
}

// expand appends a replacement, in which $n and ${name} are groups and a backslash quotes what follows.
func (r *regex) expand(out []byte, replacement, subject string, match []int) ([]byte, error) {
	for rest := replacement; rest != ""; {
		switch c := rest[0]; {
		case c != '\\' && c != '$':
			out, rest = append(out, c), rest[1:]
		case c == '\\' && len(rest) > 1:
			out, rest = append(out, rest[1]), rest[2:]
		default:
			var index int
			if index, rest = r.reference(rest[1:]); index < 0 {
				return nil, sqlerr.New("INVALID_REGEXP_REPLACE",
					`The replacement '%s' is invalid for '%s': $ must name one of its groups, and \ must quote a character.`, replacement, r.source)
			}
			out = append(out, group(subject, match, index)...)
		}
	}
	return out, nil
}

// reference reads the group that follows a $, and gives -1 if there is none.
func (r *regex) reference(s string) (index int, rest string) {
	if name, rest, closed := strings.Cut(s, "}"); closed && s[0] == '{' && r.names[name[1:]] > 0 {
		return r.names[name[1:]], rest
	}
	index = -1
	for ; s != "" && s[0]-'0' < 10 && max(index, 0)*10+int(s[0]-'0') <= r.groups; s = s[1:] {
		index = max(index, 0)*10 + int(s[0]-'0')
	}
	return index, s
}

func split(s search, add func(string)) error {
	return s.split(s.subject, int(s.args[2].IntAt(s.row)), add)
}

func (r *regex) split(s string, limit int, add func(string)) error {
	if r.source == "" && s != "" {
		for ; limit != 1 && utf8.RuneCountInString(s[:min(len(s), 2*utf8.UTFMax)]) > 1; limit-- {
			size := text.Advance(s, 1)
			add(s[:size])
			s = s[size:]
		}
		add(s)
		return nil
	}
	found, err := r.find(s, -1)
	copied := 0
	for ; limit != 1 && len(found) > 0; found = found[r.stride():] {
		// An empty match at the start makes no empty first part.
		if found[1] > 0 {
			add(s[copied:found[0]])
			copied, limit = found[1], limit-1
		}
	}
	add(s[copied:])
	return err
}

func stringToMap(*expr.Call, *eval.Env) (define.Body, error) {
	compilePairs, compileKeys := define.Memo(compileRegex), define.Memo(compileRegex)
	return define.Rows(func(out *column.Builder, args []*column.Vector, row int) error {
		pairs, err := compilePairs(args[1].StringAt(row))
		if err != nil {
			return err
		}
		keys, err := compileKeys(args[2].StringAt(row))
		if err != nil {
			return err
		}
		var entries []string
		if err := pairs.split(args[0].StringAt(row), -1, func(entry string) { entries = append(entries, entry) }); err != nil {
			return err
		}
		return appendEntries(out, entries, keys)
	}), nil
}

func appendEntries(out *column.Builder, entries []string, delimiter *regex) error {
	seen := make(map[string]bool, len(entries))
	for _, entry := range entries {
		var parts []string
		if err := delimiter.split(entry, 2, func(part string) { parts = append(parts, part) }); err != nil {
			return err
		}
		if seen[parts[0]] {
			return sqlerr.New("DUPLICATED_MAP_KEY", "Duplicate map key '%s' was found.", parts[0])
		}
		seen[parts[0]] = true
		if out.Children[0].AppendString(parts[0]); len(parts) == 2 {
			out.Children[1].AppendString(parts[1])
		} else {
			out.Children[1].AppendNull()
		}
	}
	out.EndNested()
	return nil
}

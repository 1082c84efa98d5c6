package pattern

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2"

	"gospark/engine/internal/functions/text"
	"gospark/plans/sqlerr"
)

// matchTimeLimit bounds the search for one match by the backtracking engine.
const matchTimeLimit = 5 * time.Second

// regex is a Java regular expression, run by the fastest means that gives Java's matches. One goroutine uses it.
type regex struct {
	*translator
	// scan finds the next match of a literal, or of one class or a run of it.
	scan func(s string) (start, end int)
	// linear is nil if the pattern needs backtracking.
	linear *regexp.Regexp
	// automaton, if not nil, does the work of linear several times faster.
	automaton *automaton
	// finder, if not nil, does the work of scan for a whole batch.
	finder text.Finder
	// required is text that every match contains.
	required string
	// mayBeEmpty patterns are repeated by backtracking: Go skips an empty match that follows another match.
	mayBeEmpty   bool
	backtracking *regexp2.Regexp
	bounds       []int
	runes        []rune
}

func compileRegex(source string) (*regex, error) {
	translated, t := translate(source, false)
	if t.err != nil {
		return nil, t.err
	}
	r := &regex{translator: t}
	if tree, err := syntax.Parse(translated, syntax.Perl); err == nil && !t.backtracks {
		r.mayBeEmpty, r.required = mayBeEmpty(tree), requiredText(tree)
		r.scan, r.finder = scanners(tree)
		if r.linear, err = regexp.Compile(translated); err == nil {
			if r.scan == nil {
				r.automaton = newAutomaton(tree)
			}
			return r, nil
		}
	}
	return r, r.compileBacktracking()
}

func (r *regex) compileBacktracking() (err error) {
	translated, _ := translate(r.source, true)
	if r.backtracking, err = regexp2.Compile(translated, regexp2.None); err != nil {
		return invalidPattern(r.source, "a repetition or a back-reference is out of range")
	}
	r.backtracking.MatchTimeout = matchTimeLimit
	return nil
}

func mayBeEmpty(tree *syntax.Regexp) bool {
	switch tree.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return false
	case syntax.OpAlternate:
		return slices.ContainsFunc(tree.Sub, mayBeEmpty)
	case syntax.OpRepeat:
		return tree.Min == 0 || mayBeEmpty(tree.Sub[0])
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return !slices.ContainsFunc(tree.Sub, func(part *syntax.Regexp) bool { return !mayBeEmpty(part) })
	}
	return true
}

func requiredText(tree *syntax.Regexp) (longest string) {
	switch tree.Op {
	case syntax.OpLiteral:
		if tree.Flags&syntax.FoldCase == 0 && !slices.Contains(tree.Rune, utf8.RuneError) {
			return string(tree.Rune)
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, part := range tree.Sub {
			if required := requiredText(part); len(required) > len(longest) {
				longest = required
			}
		}
	}
	return longest
}

func (r *regex) isLinearFor(s string) bool {
	if r.linear == nil {
		return false
	}
	if !r.hasEnd || s != "" && s[len(s)-1]-' ' < utf8.RuneSelf-' ' {
		return true
	}
	last, _ := utf8.DecodeLastRuneInString(s)
	return !strings.ContainsRune(lineEnds, last)
}

func (r *regex) matches(s string) (bool, error) {
	if r.scan == nil && r.isLinearFor(s) {
		if r.automaton != nil {
			if end := r.automaton.search(s, 0, true); end != gaveUp {
				return end >= 0, nil
			}
		}
		return r.linear.MatchString(s), nil
	}
	if r.linear == nil {
		r.runes = r.runes[:0]
		for _, c := range s {
			r.runes = append(r.runes, c)
		}
		found, err := r.backtracking.MatchRunes(r.runes)
		return found, r.timedOut(err)
	}
	found, err := r.find(s, 1)
	return len(found) > 0, err
}

// matchEach is matches for a pattern that never needs backtracking.
func (r *regex) matchEach(values []string, passed []bool) {
	for from := 0; from < len(values); from += lanes {
		var verdicts [lanes]verdict
		some := values[from:min(from+lanes, len(values))]
		if r.automaton != nil && len(some) == lanes {
			verdicts = r.automaton.judge((*[lanes]string)(some))
		}
		for i, value := range some {
			if passed[from+i] = verdicts[i] == present; verdicts[i] == undecided {
				passed[from+i], _ = r.matches(value)
			}
		}
	}
}

// stride is how many offsets find gives for each match.
func (r *regex) stride() int { return 2 * (r.groups + 1) }

// find gives the start and end of each group of the first limit matches, or of all if limit is
// negative. A group that took no part has -1. The result is valid until the next call.
func (r *regex) find(s string, limit int) ([]int, error) {
	r.bounds = r.bounds[:0]
	switch {
	case r.scan != nil:
		for at := 0; limit != 0; limit-- {
			start, end := r.scan(s[at:])
			if start < 0 {
				break
			}
			r.bounds, at = append(r.bounds, at+start, at+end), at+end
		}
	case r.automaton != nil && r.isLinearFor(s) && r.findByAutomaton(s, limit):
	case !r.isLinearFor(s) || r.mayBeEmpty && limit != 1:
		return r.findByBacktracking(s, limit)
	case limit == 1:
		return r.linear.FindStringSubmatchIndex(s), nil
	default:
		for _, match := range r.linear.FindAllStringSubmatchIndex(s, limit) {
			r.bounds = append(r.bounds, match...)
		}
	}
	return r.bounds, nil
}

// findByAutomaton reports false if the automaton gave up.
func (r *regex) findByAutomaton(s string, limit int) bool {
	for at := 0; limit != 0 && at <= len(s); limit-- {
		end := r.automaton.search(s, at, false)
		if end == gaveUp {
			r.bounds = r.bounds[:0]
			return false
		}
		if end == noMatch {
			break
		}
		first := len(r.bounds)
		r.bounds = slices.Grow(r.bounds, r.stride())[:first+r.stride()]
		r.automaton.groups(r.bounds[first:], end)
		if at = end; r.bounds[first] == end {
			_, size := utf8.DecodeRuneInString(s[at:])
			at += max(size, 1)
		}
	}
	return true
}

func (r *regex) findByBacktracking(s string, limit int) ([]int, error) {
	if r.backtracking == nil {
		if err := r.compileBacktracking(); err != nil {
			return nil, err
		}
	}
	offsets := make([]int, 0, len(s)+1)
	for at := range s {
		offsets = append(offsets, at)
	}
	offsets = append(offsets, len(s))
	match, err := r.backtracking.FindRunesMatch([]rune(s))
	for ; match != nil; match, err = r.backtracking.FindNextMatch(match) {
		for _, group := range match.Groups() {
			if len(group.Captures) == 0 {
				r.bounds = append(r.bounds, -1, -1)
			} else {
				r.bounds = append(r.bounds, offsets[group.Index], offsets[group.Index+group.Length])
			}
		}
		if limit--; limit == 0 {
			break
		}
	}
	if err != nil {
		return nil, r.timedOut(err)
	}
	return r.bounds, nil
}

// timedOut explains the only error that the backtracking engine has.
func (r *regex) timedOut(err error) error {
	if err == nil {
		return nil
	}
	return sqlerr.Unsupported("a search for '%.200s' that backtracks for more than %v", r.source, matchTimeLimit)
}

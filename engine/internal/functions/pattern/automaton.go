package pattern

import (
	"encoding/binary"
	"math"
	"math/bits"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// automaton runs a regular expression with one table lookup for each character. A state is the list of
// threads that a simulation of the program would hold, best first, and is built when a subject first reaches it.
// Each step remembers which thread came from which, so that walking back from a match finds its groups.
type automaton struct {
	program *syntax.Prog
	prefix  string
	// Characters that no instruction tells apart share a class. firsts has the first of each, and one more is the end of the text.
	firsts []rune
	// ascii has the class of each byte. Those of longer characters have a further one, whose steps are never built.
	ascii [256]int32
	// A state's number is where its steps start in next and details, which have one for each class. It is odd if
	// the step to it found a match. details has where a step's links start, or until it is built its state's index.
	next    []int32
	details []int32
	links   []link
	states  []state
	numbers map[string]int32
	// first is the state at the start of the text, and starts has those that follow each stand-in, once built.
	starts [utf8.RuneSelf]int32
	first  int32
	// trace has the step that was taken at each byte that starts a character.
	trace []int32
	// looksBack is set if some instruction depends on the character before.
	looksBack bool
}

type state struct {
	threads []uint32
	// previous stands for the character before, or is -1 at the start.
	previous rune
	// searching states start a new thread at each character.
	searching bool
	matched   bool
	number    int32
}

// link says where a thread came from, -1 if it is new, and which ends of groups it passed on the way.
// A step has one for the thread that matched, and then one for each thread of the next state.
type link struct {
	source int32
	passed uint64
}

// What a step holds if not the next state. As with states, an odd one has found a match.
const (
	unbuilt     = -4
	ended       = -2
	matchedFlag = 1
)

const (
	// maxEntries bounds an automaton's tables, and maxTrace its subjects.
	maxEntries = 1 << 20
	maxTrace   = 1 << 20
)

// newAutomaton returns nil for an expression with too many groups.
func newAutomaton(tree *syntax.Regexp) *automaton {
	program, err := syntax.Compile(tree.Simplify())
	if err != nil || program.NumCap > 64 {
		return nil
	}
	a := &automaton{program: program, firsts: []rune{0, '\n', '\n' + 1}, numbers: map[string]int32{}}
	a.prefix, _ = program.Prefix()
	for _, inst := range program.Inst {
		a.separate(inst)
	}
	slices.Sort(a.firsts)
	a.firsts = slices.Compact(a.firsts)
	for c := range a.ascii {
		if a.ascii[c] = a.classOf(rune(c)); c >= utf8.RuneSelf {
			a.ascii[c] = int32(len(a.firsts) + 1)
		}
	}
	// State zero leads only to itself.
	a.next, a.details = make([]int32, len(a.firsts)+2), make([]int32, len(a.firsts)+2)
	a.first = a.number(state{previous: -1, searching: true})
	return a
}

// separate starts a class wherever an instruction's answer changes.
func (a *automaton) separate(inst syntax.Inst) {
	switch {
	case inst.Op == syntax.InstEmptyWidth && syntax.EmptyOp(inst.Arg)&^(syntax.EmptyBeginText|syntax.EmptyEndText) != 0:
		a.firsts, a.looksBack = append(a.firsts, '0', '9'+1, 'A', 'Z'+1, '_', '_'+1, 'a', 'z'+1), true
	case len(inst.Rune) == 1:
		for r := unicode.SimpleFold(inst.Rune[0]); ; r = unicode.SimpleFold(r) {
			if a.firsts = append(a.firsts, r, r+1); r == inst.Rune[0] {
				return
			}
		}
	default:
		for i, r := range inst.Rune {
			a.firsts = append(a.firsts, r+rune(i&1))
		}
	}
}

func (a *automaton) classOf(r rune) int32 {
	after, _ := slices.BinarySearch(a.firsts, r+1)
	return int32(after - 1)
}

// standIn gives the one character that represents r as the character before.
func (a *automaton) standIn(r rune) rune {
	switch {
	case a.looksBack && r == '\n':
		return r
	case a.looksBack && syntax.IsWordChar(r):
		return 'a'
	}
	return ' '
}

func (a *automaton) number(st state) int32 {
	key := []byte{byte(st.previous), 0, 0}
	if st.searching {
		key[1] = 1
	}
	if st.matched {
		key[2] = matchedFlag
	}
	for _, pc := range st.threads {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	if number, ok := a.numbers[string(key)]; ok {
		return number
	}
	gap := (len(a.next) ^ int(key[2])) & 1
	st.number = int32(len(a.next) + gap)
	a.next = append(a.next, slices.Repeat([]int32{unbuilt}, gap+len(a.firsts)+2)...)
	a.details = append(a.details, slices.Repeat([]int32{int32(len(a.states))}, gap+len(a.firsts)+2)...)
	a.states, a.numbers[string(key)] = append(a.states, st), st.number
	return st.number
}

func (a *automaton) isFull() bool { return len(a.next)+len(a.links) > maxEntries }

// stepper follows the threads of a state over one character.
type stepper struct {
	program *syntax.Prog
	// coming is -1 at the end of the text.
	coming  rune
	context syntax.EmptyOp
	visited []bool
	threads []uint32
	links   []link
	matched bool
}

func (s *stepper) follow(pc uint32, from link) {
	for !s.matched && !s.visited[pc] {
		s.visited[pc] = true
		inst := &s.program.Inst[pc]
		switch inst.Op {
		case syntax.InstFail:
			return
		case syntax.InstMatch:
			s.links[0], s.matched = from, true
		case syntax.InstAlt, syntax.InstAltMatch:
			s.follow(inst.Out, from)
			pc = inst.Arg
			continue
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^s.context != 0 {
				return
			}
		case syntax.InstCapture:
			from.passed |= 1 << inst.Arg
		case syntax.InstNop:
		default:
			if s.coming >= 0 && inst.MatchRune(s.coming) {
				s.threads, s.links = append(s.threads, inst.Out), append(s.links, from)
			}
			return
		}
		pc = inst.Out
	}
}

func (a *automaton) build(step int32) int32 {
	st := a.states[a.details[step]]
	class := int(step - st.number)
	s := stepper{program: a.program, coming: -1, visited: make([]bool, len(a.program.Inst)), links: make([]link, 1)}
	if class < len(a.firsts) {
		s.coming = a.firsts[class]
	}
	s.context = syntax.EmptyOpContext(st.previous, s.coming)
	for i, pc := range st.threads {
		s.follow(pc, link{source: int32(i)})
	}
	if st.searching {
		s.follow(uint32(a.program.Start), link{source: -1, passed: 1})
	}
	searching := st.searching && !s.matched && s.coming >= 0 && a.program.StartCond()&syntax.EmptyBeginText == 0
	next := int32(ended)
	if searching || len(s.threads) > 0 {
		next = a.number(state{threads: s.threads, previous: a.standIn(s.coming), searching: searching, matched: s.matched})
	} else if s.matched {
		next |= matchedFlag
	}
	a.next[step], a.details[step], a.links = next, int32(len(a.links)), append(a.links, s.links...)
	return next
}

// startAt returns the state in which a search from that offset begins.
func (a *automaton) startAt(s string, at int) int32 {
	if at == 0 {
		return a.first
	}
	previous := a.standIn(rune(s[at-1]))
	if a.starts[previous] == 0 {
		a.starts[previous] = a.number(state{previous: previous, searching: true})
	}
	return a.starts[previous]
}

// The results of search other than an offset.
const (
	noMatch = -1 - iota
	gaveUp
)

// search returns where the first match from an offset on ends. With anyEnd, any end will do, and groups cannot follow.
func (a *automaton) search(s string, at int, anyEnd bool) (end int) {
	if a.prefix != "" {
		skipped := strings.Index(s[at:], a.prefix)
		if at += skipped; skipped < 0 {
			return noMatch
		}
	}
	if len(s) >= len(a.trace) {
		if len(s) > maxTrace {
			return gaveUp
		}
		a.trace = make([]int32, 2*len(s)+64)
	}
	end = noMatch
	for current := a.startAt(s, at); ; {
		if anyEnd {
			at, current = a.runToMatch(s, at, current)
		} else {
			at, current, end = a.run(s, at, current, end)
		}
		step, size := current+int32(len(a.firsts)), 1
		if at < len(s) && s[at] < utf8.RuneSelf {
			step = current + a.ascii[s[at]]
		} else if at < len(s) {
			var r rune
			r, size = utf8.DecodeRuneInString(s[at:])
			step = current + a.classOf(r)
			copy(a.trace[at:at+size], []int32{-1, -1, -1, -1})
		}
		next := a.next[step]
		if next == unbuilt {
			if a.isFull() {
				return gaveUp
			}
			next = a.build(step)
		}
		if a.trace[at] = step; next&matchedFlag != 0 {
			end = at
		}
		if next < 0 || anyEnd && end >= 0 {
			return end
		}
		at, current = at+size, next
	}
}

// run takes the steps over ASCII that are built and lead to a state, noting them and the end of the latest match.
func (a *automaton) run(s string, at int, current int32, end int) (int, int32, int) {
	table, trace := a.next, a.trace[:len(s)]
	for ; uint(at) < uint(len(s)); at++ {
		step := current + a.ascii[s[at]]
		next := table[uint32(step)]
		if next < 0 {
			break
		}
		if trace[at], current = step, next; next&matchedFlag != 0 {
			end = at
		}
	}
	return at, current, end
}

// runToMatch is run without notes, which stops before a step that finds a match.
func (a *automaton) runToMatch(s string, at int, current int32) (int, int32) {
	for table := a.next; uint(at) < uint(len(s)); at++ {
		next := table[uint32(current+a.ascii[s[at]])]
		if next&(math.MinInt32|matchedFlag) != 0 {
			break
		}
		current = next
	}
	return at, current
}

// lanes is how many subjects judge takes. Each step waits for the one before, so several run in the time of one.
const lanes = 4

type verdict uint8

const (
	undecided verdict = iota
	present
	absent
)

// judge says whether each subject has a match, if the steps that are built can tell.
func (a *automaton) judge(subjects *[lanes]string) (verdicts [lanes]verdict) {
	table, common := a.next, min(len(subjects[0]), len(subjects[1]), len(subjects[2]), len(subjects[3]))
	w, x, y, z := subjects[0][:common], subjects[1][:common], subjects[2][:common], subjects[3][:common]
	// A lane that meets a negative step waits in state zero. seen gathers the bits of all its steps.
	var seen [lanes]int32
	p, q, r, s := a.first, a.first, a.first, a.first
	for at := 0; at < common && p|q|r|s != 0; at++ {
		p, q = table[uint32(p+a.ascii[w[at]])], table[uint32(q+a.ascii[x[at]])]
		r, s = table[uint32(r+a.ascii[y[at]])], table[uint32(s+a.ascii[z[at]])]
		seen[0], seen[1], seen[2], seen[3] = seen[0]|p, seen[1]|q, seen[2]|r, seen[3]|s
		p, q, r, s = p&^(p>>31), q&^(q>>31), r&^(r>>31), s&^(s>>31)
	}
	for i, current := range [lanes]int32{p, q, r, s} {
		step := seen[i]
		if step&(math.MinInt32|matchedFlag) == 0 {
			at, current := a.runToMatch(subjects[i], common, current)
			if step = table[current+int32(len(a.firsts))]; at < len(subjects[i]) {
				step = table[current+a.ascii[subjects[i][at]]]
			}
		} else if step&matchedFlag == 0 {
			continue
		}
		if step&matchedFlag != 0 {
			verdicts[i] = present
		} else if step == ended {
			verdicts[i] = absent
		}
	}
	return verdicts
}

// groups fills bounds with those of the match that search has just found.
func (a *automaton) groups(bounds []int, end int) {
	for i := range bounds {
		bounds[i] = -1
	}
	bounds[1] = end
	var known uint64
	trace, details, links := a.trace, a.details, a.links
	for at, thread := end, int32(-1); ; at-- {
		step := trace[at]
		if step < 0 {
			continue
		}
		from := links[details[step]+1+thread]
		for fresh := from.passed &^ known; fresh != 0; fresh &= fresh - 1 {
			bounds[bits.TrailingZeros64(fresh)] = at
		}
		if known, thread = known|from.passed, from.source; thread < 0 {
			return
		}
	}
}

package effects

import (
	"go/types"
	"reflect"
	"slices"
	"strings"
)

const (
	enginePath = "gospark/engine"
	valuesPath = enginePath + "/internal/values"
	bridgePath = "gospark/interp/internal/library/bridge"
)

// conduct is what a function of the library does to the memory that its arguments lead to. Unless it is unknown, it touches no other.
type conduct int

const (
	unknown conduct = iota
	readsOnly
	// synchronized functions are made to be called by all tasks.
	synchronized
	// writesFirst moves the elements of its first argument about, or adds plain data to them.
	writesFirst
	writesAll
)

// sharedTypes are used through pointers, by any number of tasks at once.
var sharedTypes = []string{
	enginePath + ".LongAccumulator", enginePath + ".DoubleAccumulator", enginePath + ".CollectionAccumulator",
	enginePath + ".Accumulator", enginePath + ".accumulator", enginePath + ".TaskContext", enginePath + "/internal/rdd.TaskContext",
	"regexp.Regexp", "strings.Replacer", "time.Location", "unicode.RangeTable", "encoding/base64.Encoding", "hash/crc32.Table",
}

// purePackages have functions that only read their arguments, but for those that writers names.
var purePackages = []string{
	"bytes", "crypto/md5", "crypto/sha1", "crypto/sha256", "crypto/sha512", "encoding/base64", "encoding/hex", "errors",
	"hash/adler32", "hash/crc32", "hash/fnv", "html", "math", "math/bits", "math/cmplx", "net/netip", "net/url", "path", "regexp",
	"strconv", "strings", "unicode", "unicode/utf16", "unicode/utf8", valuesPath,
}

// writers start the names of those functions of purePackages that fill or keep an argument.
var writers = []string{"Append", "As", "Decode", "Dumper", "Encode", "Expand", "Longest", "New", "Scan", "Unmarshal", "UpdateWith", "FindReader", "MatchReader", "Write"}

// confinedPackages may write to anything that they are given.
var confinedPackages = []string{"bufio", "container/heap", "container/list", "encoding/binary", "encoding/csv", "encoding/json", "math/big"}

// conducts has the functions that their package says nothing about.
var conducts = map[conduct][]string{
	readsOnly: {
		"cmp.Compare", "encoding/json.Marshal", "encoding/json.Valid", "fmt.Errorf", "fmt.Sprint", "fmt.Sprintf", "fmt.Sprintln",
		"encoding/hex.EncodeToString", "(*encoding/base64.Encoding).EncodeToString", "bytes.NewReader", "path/filepath.Base", "path/filepath.Ext",
		"unicode/utf8.DecodeRune", "unicode/utf8.DecodeLastRune", "sort.Search", "sort.SearchInts", "sort.SearchStrings", "sort.SearchFloat64s",
		"time.Date", "time.FixedZone", "time.LoadLocation", "time.Now", "time.Parse", "time.ParseDuration", "time.ParseInLocation",
		"time.Since", "time.Sleep", "time.Unix", "time.UnixMicro", "time.UnixMilli", "time.Until", bridgePath + ".CloneMap",
	},
	synchronized: {enginePath + ".GetTaskContext"},
	writesFirst: {
		"sort.Float64s", "sort.Ints", "sort.Slice", "sort.SliceStable", "sort.Strings", bridgePath + ".Sort", bridgePath + ".SortFunc",
		"(*strings.Builder).Write", "(*bytes.Buffer).Write",
	},
	writesAll: {"fmt.Appendf", "fmt.Fprint", "fmt.Fprintf", "fmt.Fprintln", "fmt.Sscan", "fmt.Sscanf", "io.ReadAll", "io.WriteString", "sort.Sort", "sort.Stable"},
}

// symbol is a function's name, taken apart.
type symbol struct {
	path, receiver, name string
	byPointer            bool
}

// parse takes a name as go/types' FullName spells it.
func parse(fullName string) (s symbol) {
	dot := strings.LastIndexByte(fullName, '.')
	s.path, s.name = fullName[:max(dot, 0)], fullName[dot+1:]
	if receiver, isMethod := strings.CutPrefix(s.path, "("); isMethod {
		receiver, s.byPointer = strings.CutPrefix(strings.TrimSuffix(receiver, ")"), "*")
		s.receiver, _, _ = strings.Cut(receiver, "[")
		s.path = s.receiver[:max(strings.LastIndexByte(s.receiver, '.'), 0)]
	}
	return s
}

func hasAnyPrefix(name string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func conductOf(fullName string) conduct {
	for conduct, names := range conducts {
		if slices.Contains(names, fullName) {
			return conduct
		}
	}
	s := parse(fullName)
	isShared, isPure := slices.Contains(sharedTypes, s.receiver), slices.Contains(purePackages, s.path) || s.path == "time" && s.receiver != ""
	switch {
	case isSynchronized(fullName):
		return synchronized
	case s.receiver == "time.Timer", s.receiver == "time.Ticker", isShared && (s.name == "Longest" || s.name == "UnmarshalText"):
		return unknown
	case isPure && !hasAnyPrefix(s.name, writers) && (!s.byPointer || isShared) && s.receiver != "net/url.Values":
		return readsOnly
	case isPure, slices.Contains(confinedPackages, s.path):
		return writesAll
	case s.path == "math/rand" || s.path == "math/rand/v2": // Their shared source is locked.
		return writesAll
	}
	return unknown
}

func conductOfMethod(t reflect.Type, name string) conduct {
	star := ""
	if t.Kind() == reflect.Pointer {
		star, t = "*", t.Elem()
	}
	if name == "Error" && slices.Contains([]string{"errors", "fmt", "strconv"}, t.PkgPath()) {
		return readsOnly
	}
	return conductOf("(" + star + t.PkgPath() + "." + t.Name() + ")." + name)
}

// isSynchronized recognises the methods of accumulators and tasks.
func isSynchronized(fullName string) bool {
	return isOfEngine(fullName) && slices.Contains(sharedTypes, parse(fullName).receiver)
}

func isOfEngine(name string) bool { return strings.HasPrefix(strings.TrimLeft(name, "(*"), enginePath) }

func isPair(t types.Type) bool { return strings.Contains(t.String(), ".Pair[") }

// isImmutable recognises the types that the library neither changes nor hands parts of to its caller.
func isImmutable(t types.Type) bool {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		named, ok := types.Unalias(pointer.Elem()).(*types.Named)
		return ok && named.Obj().Pkg() != nil && !isOfEngine(named.Obj().Pkg().Path()) &&
			slices.Contains(sharedTypes, named.Obj().Pkg().Path()+"."+named.Obj().Name())
	}
	return types.Unalias(t).String() == "time.Time"
}

// isHook recognises the methods that fmt, errors and the encodings look for in any value.
func isHook(name string) bool {
	return slices.Contains([]string{"As", "Error", "Format", "GoString", "Is", "IsZero", "Scan", "String", "Unwrap"}, name) ||
		hasAnyPrefix(name, []string{"AppendText", "Marshal", "Unmarshal"})
}

// isPureFunc judges a compiled function that the engine calls directly.
func isPureFunc(fullName string, t reflect.Type) bool {
	switch conductOf(fullName) {
	case unknown:
		return false
	case readsOnly:
		return !slices.ContainsFunc(slices.Collect(t.Ins()), (&walker{dynamic: map[reflect.Type]bool{}}).mayHoldCode)
	}
	return !slices.ContainsFunc(slices.Collect(t.Ins()), func(t reflect.Type) bool { return t.Kind() > reflect.Complex128 && t.Kind() != reflect.String })
}

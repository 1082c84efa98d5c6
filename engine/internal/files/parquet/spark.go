package parquet

import (
	"encoding/json"
	"slices"
	"strings"

	meta "github.com/parquet-go/parquet-go/format"

	"gospark/engine/internal/column"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// Parquet has no annotation for Spark's intervals. Spark stores them as
// integers, and says what they are in a copy of its schema under this key.
const sparkSchemaKey = "org.apache.spark.sql.parquet.row.metadata"

// sparkVersionKey tells Spark that dates are in the proleptic calendar. It refuses old dates in a file that does not say.
const sparkVersionKey = "org.apache.spark.version"

func sparkMetadata(schema *types.StructType) []meta.KeyValue {
	return []meta.KeyValue{{Key: sparkVersionKey, Value: "4.1.0"}, {Key: sparkSchemaKey, Value: sparkJSON(schema)}}
}

func sparkJSON(t types.DataType) string {
	switch t := t.(type) {
	case *types.StructType:
		fields := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			name, _ := json.Marshal(field.Name)
			fields[i] = `{"name":` + string(name) + `,"type":` + sparkJSON(field.DataType) + `,"nullable":true,"metadata":{}}`
		}
		return `{"type":"struct","fields":[` + strings.Join(fields, ",") + `]}`
	case *types.ArrayType:
		return `{"type":"array","elementType":` + sparkJSON(t.Element) + `,"containsNull":true}`
	case *types.MapType:
		return `{"type":"map","keyType":` + sparkJSON(t.Key) + `,"valueType":` + sparkJSON(t.Value) + `,"valueContainsNull":true}`
	}
	if t.Kind().IsIntegral() {
		return [...]string{`"byte"`, `"short"`, `"integer"`, `"long"`}[t.Kind()-types.Byte]
	}
	return `"` + t.SimpleString() + `"`
}

// sparkType is a type in Spark's JSON: a name, or an object with these members.
type sparkType struct {
	name                            string
	Fields                          []struct{ Type sparkType }
	ElementType, KeyType, ValueType *sparkType
}

func (t *sparkType) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, &t.name)
	}
	type object sparkType
	return json.Unmarshal(text, (*object)(t))
}

func (t *sparkType) leafNames() []string {
	if t == nil {
		return nil
	} else if t.name != "" {
		return []string{t.name}
	}
	names := slices.Concat(t.ElementType.leafNames(), t.KeyType.leafNames(), t.ValueType.leafNames())
	for _, field := range t.Fields {
		names = append(names, field.Type.leafNames()...)
	}
	return names
}

func (f *footer) metadata(key string) (string, bool) {
	for _, entry := range f.KeyValueMetadata {
		if entry.Key == key {
			return entry.Value, true
		}
	}
	return "", false
}

// markIntervals gives the leaves that Spark calls intervals their type.
func (f *footer) markIntervals(leaves []*element) {
	var schema sparkType
	text, _ := f.metadata(sparkSchemaKey)
	if !strings.Contains(text, `"interval `) || json.Unmarshal([]byte(text), &schema) != nil || len(schema.leafNames()) != len(leaves) {
		return
	}
	for i, name := range schema.leafNames() {
		for start := types.Year; start <= types.Second; start++ {
			for end := start; end <= types.Second; end++ {
				if t := (types.IntervalType{Start: start, End: end}); t.SimpleString() == name {
					leaves[i].interval = t
				}
			}
		}
	}
}

// The first day and instant that Spark's old hybrid calendar and the proleptic one agree on: 1582-10-15 and 1900-01-01.
const (
	firstCommonDay     = -141427
	firstCommonInstant = -2208988800 * types.MicrosPerSecond
)

// markHybridCalendar notes the leaves that Spark wrote in the calendar of its versions before 3.
func (f *footer) markHybridCalendar(corrected bool) {
	version, fromSpark := f.metadata(sparkVersionKey)
	_, legacy := f.metadata("org.apache.spark.legacyDateTime")
	_, legacyInt96 := f.metadata("org.apache.spark.legacyINT96")
	for _, top := range f.columns {
		for _, leaf := range top.leaves() {
			hybrid := legacy || version < "3"
			if leaf.physical == meta.Int96 {
				hybrid = legacyInt96 || version < "3.1"
			}
			leaf.hybrid = fromSpark && hybrid && !corrected && (leaf.dataType == types.Date || leaf.dataType == types.Timestamp)
		}
	}
}

// checkCalendar refuses the values of such a leaf that would be read as another day or time.
func (n *node) checkCalendar(v *column.Vector, s *column.Scratch) error {
	if !n.hybrid {
		return nil
	}
	if low, _ := v.Bounds(s); low >= firstCommonDay || n.dataType == types.Timestamp && low >= firstCommonInstant {
		return nil
	}
	return sqlerr.Unsupported("dates before 1582-10-15 and timestamps before 1900 in Spark's legacy calendar, which the column %s has. "+
		"To read them as they are stored, set the option datetimeRebaseMode to CORRECTED", types.QuoteName(n.name))
}

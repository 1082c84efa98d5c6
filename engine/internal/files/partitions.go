package files

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"gospark/engine/internal/column"
	"gospark/engine/internal/eval"
	"gospark/engine/internal/files/format"
	"gospark/engine/internal/files/scalar"
	"gospark/engine/internal/scan"
	"gospark/plans/conf"
	"gospark/plans/expr"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

// nullFolder is how Hive, and so everyone, spells null in a folder's name.
const nullFolder = "__HIVE_DEFAULT_PARTITION__"

// partitions are the columns that come from key=value folders.
type partitions struct {
	fields []types.StructField
	// values has a vector for each field, with a row for each file.
	values   []*column.Vector
	distinct []float64
}

func keysOf(folders []string) []string {
	keys := make([]string, len(folders))
	for i, folder := range folders {
		key, _, _ := strings.Cut(folder, "=")
		keys[i] = unescapeName(key)
	}
	return keys
}

// findPartitions reads the folders above each file. A column that schema does not have gets its type from its values.
func findPartitions(found *listing, schema *types.StructType, settings conf.Settings) (*partitions, error) {
	p := &partitions{}
	if len(found.files) == 0 {
		return p, nil
	}
	keys := keysOf(found.folders[0])
	for i, folders := range found.folders {
		if !slices.EqualFunc(keys, keysOf(folders), strings.EqualFold) {
			return nil, sqlerr.New("CONFLICTING_PARTITION_COLUMN_NAMES", "Conflicting partition column names detected: "+
				"%s is under %v, but %s is under %v. Read them apart, or set the option recursiveFileLookup to true to ignore folder names.",
				found.files[0].Path, keys, found.files[i].Path, keysOf(folders))
		}
	}
	for depth, key := range keys {
		field := types.StructField{Name: key, Nullable: true}
		if schema != nil {
			if at := format.FindField(schema.Fields, key, settings.CaseSensitive); at >= 0 {
				field.Name, field.DataType = schema.Fields[at].Name, schema.Fields[at].DataType
			}
		}
		if err := p.add(field, found, depth, settings); err != nil {
			return nil, err
		}
	}
	return p, format.CheckNames(&types.StructType{Fields: p.fields}, settings)
}

func (p *partitions) add(field types.StructField, found *listing, depth int, settings conf.Settings) error {
	s := new(column.Scratch)
	texts, valid, seen := make([]string, len(found.files)), s.Bitmap(len(found.files), true), map[string]bool{}
	for i, folders := range found.folders {
		_, value, _ := strings.Cut(folders[depth], "=")
		if seen[value] = true; value == nullFolder {
			valid.Clear(i)
		} else {
			texts[i] = unescapeName(value)
		}
	}
	parser := scalar.Parser{Style: scalar.NewStyle(format.ReadOptions("", nil), settings), Type: field.DataType}
	if field.DataType == nil {
		parser.Type = scalar.GuessKey(texts, valid, &parser.Style)
		field.DataType = parser.Type
	}
	values := parser.Parse(texts, valid, s)
	if len(parser.Bad) > 0 {
		row := parser.Bad[0]
		return sqlerr.New("INVALID_PARTITION_VALUE", "Failed to cast value %s to data type %s for partition column %s, in %s.",
			format.Excerpt(texts[row]), types.SQLName(field.DataType), types.QuoteName(field.Name), path.Dir(found.files[row].Path))
	}
	p.fields, p.values, p.distinct = append(p.fields, field), append(p.values, values), append(p.distinct, float64(len(seen)))
	return nil
}

// prune returns the files whose folders may pass the filters.
func (s *source) prune(request scan.Request) []int32 {
	scratch := new(column.Scratch)
	folders := &column.Batch{Rows: len(s.files), Sel: scratch.Sequence(0, len(s.files))}
	var keys []*expr.Attribute
	for i, attribute := range request.Attributes {
		if key := s.keys[request.Columns[i]]; key >= 0 {
			keys, folders.Columns = append(keys, attribute), append(folders.Columns, s.partitions.values[key])
		}
	}
	for _, filter := range request.Filters {
		if len(keys) == 0 || len(folders.Sel) == 0 || !dependsOnlyOn(filter, keys) {
			continue
		}
		// A filter that fails is left to the query.
		if compiled, err := eval.CompileFilter(filter, keys, &eval.Env{TimeZone: request.Settings.TimeZone}); err == nil {
			if passed, err := compiled.Select(folders, scratch); err == nil && passed.Sel != nil {
				folders.Sel = passed.Sel
			}
		}
	}
	return folders.Sel
}

// dependsOnlyOn reports whether nothing but those columns decides e. A call without arguments may read the clock.
func dependsOnlyOn(e expr.Expr, columns []*expr.Attribute) bool {
	return !expr.Volatile(e) && !expr.Any(e, func(part expr.Expr) bool {
		switch part := part.(type) {
		case *expr.Attribute:
			return !slices.ContainsFunc(columns, func(known *expr.Attribute) bool { return known.ID == part.ID })
		case *expr.Call:
			return len(part.Args) == 0
		}
		return false
	})
}

// escapeName spells with % the characters that Hive keeps out of a folder's name.
func escapeName(name string) string {
	var escaped []byte
	for _, b := range []byte(name) {
		if b < ' ' || strings.IndexByte("\"#%'*/:=?\\\x7f{[]^", b) >= 0 {
			escaped = fmt.Appendf(escaped, "%%%02X", b)
		} else {
			escaped = append(escaped, b)
		}
	}
	if name == nullFolder {
		return "%5F" + name[1:]
	}
	return string(escaped)
}

func unescapeName(name string) string {
	var plain []byte
	for i := 0; i < len(name); i++ {
		b := name[i]
		if b == '%' && i+2 < len(name) {
			if code, err := strconv.ParseUint(name[i+1:i+3], 16, 8); err == nil {
				b, i = byte(code), i+2
			}
		}
		plain = append(plain, b)
	}
	return string(plain)
}

package keys

import (
	"slices"

	"gospark/engine/internal/column"
	"gospark/plans/types"
)

// A struct is a key as several: whether it is null, and each of its fields.

func flatTypes(keyTypes []types.DataType) (flat []types.DataType) {
	for _, t := range keyTypes {
		if t.Kind() == types.Struct {
			flat = append(append(flat, types.Boolean), flatTypes(types.Children(t))...)
		} else {
			flat = append(flat, t)
		}
	}
	return flat
}

func flatten(keys []*column.Vector, s *column.Scratch) []*column.Vector {
	if !slices.ContainsFunc(keys, func(v *column.Vector) bool { return v.Type.Kind() == types.Struct }) {
		return keys
	}
	var flat []*column.Vector
	for _, v := range keys {
		if v.Type.Kind() != types.Struct {
			flat = append(flat, v)
			continue
		}
		fields := s.Vectors(len(v.Type.(*types.StructType).Fields))
		for i := range fields {
			fields[i] = v.Field(i, s)
		}
		flat = append(append(flat, column.OfBools(s.Bitmap(v.Len, false), v.Len, v.Valid, s)), flatten(fields, s)...)
	}
	return flat
}

// assemble undoes flatten for the first of flat, and returns the others.
func assemble(keyTypes []types.DataType, flat []*column.Vector, s *column.Scratch) (keys, rest []*column.Vector) {
	keys = s.Vectors(len(keyTypes))
	for i, t := range keyTypes {
		if keys[i], flat = flat[0], flat[1:]; t.Kind() == types.Struct {
			keys[i] = s.Vector(&column.Vector{Type: t, Len: keys[i].Len, Valid: keys[i].Valid})
			keys[i].Children, flat = assemble(types.Children(t), flat, s)
		}
	}
	return keys, flat
}

package expr

// IDSet is a set of columns.
type IDSet map[ID]struct{}

// SetOf returns the IDs of attributes.
func SetOf(attributes []*Attribute) IDSet {
	set := make(IDSet, len(attributes))
	for _, attribute := range attributes {
		set[attribute.ID] = struct{}{}
	}
	return set
}

// References returns the columns that es read.
func References(es ...Expr) IDSet {
	set := IDSet{}
	set.AddReferences(es...)
	return set
}

// AddReferences adds the columns that es read.
func (s IDSet) AddReferences(es ...Expr) {
	for _, e := range es {
		if attribute, ok := e.(*Attribute); ok {
			s[attribute.ID] = struct{}{}
		} else {
			s.AddReferences(e.Children()...)
		}
	}
}

// Has reports whether id is in the set.
func (s IDSet) Has(id ID) bool { _, ok := s[id]; return ok }

// Covers reports whether e reads no column outside the set.
func (s IDSet) Covers(e Expr) bool {
	return !Any(e, func(node Expr) bool { a, ok := node.(*Attribute); return ok && !s.Has(a.ID) })
}

// Touches reports whether e reads a column in the set.
func (s IDSet) Touches(e Expr) bool {
	return Any(e, func(node Expr) bool { a, ok := node.(*Attribute); return ok && s.Has(a.ID) })
}

// Keep returns those of attributes that are in the set.
func (s IDSet) Keep(attributes []*Attribute) []*Attribute {
	kept := make([]*Attribute, 0, min(len(s), len(attributes)))
	for _, attribute := range attributes {
		if s.Has(attribute.ID) {
			kept = append(kept, attribute)
		}
	}
	return kept
}

// ReadsColumns reports whether e has an Attribute.
func ReadsColumns(e Expr) bool { return Contains[*Attribute](e) }

// ColumnID returns the ID of the column that an Alias or an Attribute produces.
func ColumnID(named Expr) ID {
	if alias, ok := named.(*Alias); ok {
		return alias.ID
	}
	return named.(*Attribute).ID
}

// AreColumns reports whether list is exactly these columns, in this order.
func AreColumns(list []Expr, columns []*Attribute) bool {
	if len(list) != len(columns) {
		return false
	}
	for i, e := range list {
		if attribute, ok := e.(*Attribute); !ok || attribute.ID != columns[i].ID {
			return false
		}
	}
	return true
}

// Replace rewrites e from the root, and goes no further into a node for which f gives a replacement.
func Replace(e Expr, f func(Expr) Expr) Expr {
	if replacement := f(e); replacement != nil {
		return replacement
	}
	return MapChildren(e, func(child Expr) Expr { return Replace(child, f) })
}

// Disjuncts splits e at its Ors, left to right.
func Disjuncts(e Expr) []Expr {
	if or, ok := e.(*Or); ok {
		return append(Disjuncts(or.Left), Disjuncts(or.Right)...)
	}
	return []Expr{e}
}

package expr

import (
	"math"
	"reflect"
	"slices"

	"gospark/plans/types"
)

// Equal reports whether two resolved expressions compute the same thing in the
// same way. Two volatile calls are equal only if they are the same node.
func Equal(a, b Expr) bool {
	if a == b {
		return true
	}
	if reflect.TypeOf(a) != reflect.TypeOf(b) || !sameNode(a, b) {
		return false
	}
	if left, right, ok := Operands(a); ok {
		otherLeft, otherRight, _ := Operands(b)
		return Equal(left, otherLeft) && Equal(right, otherRight)
	}
	return slices.EqualFunc(a.Children(), b.Children(), Equal)
}

// EqualExcept is Equal, but for the pairs of nodes of one Go type on which decide gives a verdict.
func EqualExcept(a, b Expr, decide func(a, b Expr) (equal, decided bool)) bool {
	if reflect.TypeOf(a) != reflect.TypeOf(b) {
		return false
	}
	if equal, decided := decide(a, b); decided {
		return equal
	}
	return (a == b || sameNode(a, b)) &&
		slices.EqualFunc(a.Children(), b.Children(), func(a, b Expr) bool { return EqualExcept(a, b, decide) })
}

// Index returns the position of the first of es that equals e, or -1.
func Index(es []Expr, e Expr) int {
	return slices.IndexFunc(es, func(other Expr) bool { return Equal(e, other) })
}

// sameNode compares what two nodes of one Go type hold besides their children.
func sameNode(a, other Expr) bool {
	switch a := a.(type) {
	case *Attribute:
		return a.ID == other.(*Attribute).ID
	case *LambdaVariable:
		return a.ID == other.(*LambdaVariable).ID
	case *OuterReference:
		return a.Attribute.ID == other.(*OuterReference).Attribute.ID
	case *Alias:
		return a.ID == other.(*Alias).ID
	case *Subquery:
		return a.Plan == other.(*Subquery).Plan && a.Kind == other.(*Subquery).Kind
	case *Literal:
		return types.Equal(a.DataType, other.Type()) && SameValue(a.Value, other.(*Literal).Value)
	case *Cast:
		return a.Try == other.(*Cast).Try && types.Equal(a.To, other.Type())
	case *Arithmetic:
		b := other.(*Arithmetic)
		return a.Op == b.Op && a.Try == b.Try && a.Result == b.Result
	case *Comparison:
		return a.Op == other.(*Comparison).Op
	case *IsNull:
		return a.Negated == other.(*IsNull).Negated
	case *GetField:
		return a.Ordinal == other.(*GetField).Ordinal
	case *SortOrder:
		b := other.(*SortOrder)
		return a.Descending == b.Descending && a.NullsFirst == b.NullsFirst
	case *Call:
		b := other.(*Call)
		return a.Function == b.Function && a.IgnoreNulls == b.IgnoreNulls && !a.Signature.Volatile
	case *AggregateCall:
		b := other.(*AggregateCall)
		return a.Function == b.Function && a.Distinct == b.Distinct && a.IgnoreNulls == b.IgnoreNulls &&
			len(a.Args) == len(b.Args)
	case *WindowCall:
		b := other.(*WindowCall)
		return len(a.PartitionBy) == len(b.PartitionBy) && a.Frame.Range == b.Frame.Range &&
			a.Frame.Lower.Kind == b.Frame.Lower.Kind && a.Frame.Upper.Kind == b.Frame.Upper.Kind
	case *Check:
		return a.Origin == other.(*Check).Origin && len(a.Failures) == len(other.(*Check).Failures)
	case *Raise:
		return *a == *other.(*Raise)
	case *And, *Or, *Not, *In, *Negate, *CaseWhen, *Coalesce, *GetItem, *Spelled, *Lambda:
		return true
	}
	return false
}

// SameValue compares values of one type. It tells -0.0 from 0.0, and finds NaN equal to itself.
func SameValue(a, b types.Value) bool {
	switch a := a.(type) {
	case float64:
		b, ok := b.(float64)
		return ok && (math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b))
	case []types.Value:
		b, ok := b.([]types.Value)
		return ok && slices.EqualFunc(a, b, SameValue)
	case types.MapValue:
		b, ok := b.(types.MapValue)
		return ok && SameValue(a.Keys, b.Keys) && SameValue(a.Values, b.Values)
	}
	return a == b
}

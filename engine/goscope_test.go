package engine

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"reflect"
	"strconv"
	"strings"
)

// goScope evaluates the Go of recorded cases, by reflection. A function that a case uses must be listed here.
type goScope map[string]any

func newGoScope(spark *SparkSession) goScope {
	return goScope{
		"spark": spark, "Window": Window, "true": true, "false": false, "nil": nil,
		"LongType": LongType, "DoubleType": DoubleType, "StringType": StringType,
		"Col": Col, "Lit": Lit, "Expr": Expr, "When": When, "Broadcast": Broadcast, "CallFunction": CallFunction,
		"Asc": Asc, "Desc": Desc, "AscNullsLast": AscNullsLast, "DescNullsFirst": DescNullsFirst,
		"Count": Count, "CountDistinct": CountDistinct, "SumDistinct": SumDistinct, "First": First, "Last": Last, "TimeWindow": TimeWindow,
		"Sum": Sum, "Avg": Avg, "Min": Min, "Max": Max, "Round": Round, "Upper": Upper, "Concat": Concat, "ConcatWs": ConcatWs,
		"Substring": Substring, "Length": Length, "Coalesce": Coalesce, "RegexpReplace": RegexpReplace, "Split": Split, "Lpad": Lpad,
		"Greatest": Greatest, "Abs": Abs, "Struct": Struct, "Array": Array, "CreateMap": CreateMap, "DateAdd": DateAdd,
		"DateFormat": DateFormat, "ToDate": ToDate, "Explode": Explode, "RowNumber": RowNumber, "Lag": Lag, "Lead": Lead,
		"Grouping": Grouping, "GroupingID": GroupingID,
		"UnixTimestamp": UnixTimestamp, "TryElementAt": TryElementAt, "ArrayRepeat": ArrayRepeat, "ArrayJoin": ArrayJoin, "NthValue": NthValue,
		"Product": Product, "ListaggDistinct": ListaggDistinct, "StringAggDistinct": StringAggDistinct, "CallUDF": CallUDF,
		"Trim": Trim, "Ltrim": Ltrim, "Rtrim": Rtrim, "Btrim": Btrim, "BitwiseNot": BitwiseNot, "Negate": Negate, "RegexpExtract": RegexpExtract, "Pow": Pow, "Log": Log, "DateTrunc": DateTrunc, "Locate": Locate, "FormatString": FormatString, "SHA2": SHA2, "FromJSON": FromJSON, "GetJSONObject": GetJSONObject, "ToJSON": ToJSON, "SchemaOfJSON": SchemaOfJSON,
		"Transform": Transform, "Filter": Filter, "Exists": Exists, "Forall": Forall, "Aggregate": Aggregate, "ZipWith": ZipWith,
		"TransformKeys": TransformKeys, "TransformValues": TransformValues, "MapFilter": MapFilter, "MapZipWith": MapZipWith, "ArraySort": ArraySort,
	}
}

// run gives the value of the last line.
func (s goScope) run(statement string) (result any) {
	for line := range strings.Lines(statement) {
		name, expression, declares := strings.Cut(line, " := ")
		if !declares {
			expression = line
		}
		if result = s.eval(parsed(parser.ParseExpr(expression)), nil); declares {
			s[name] = result
		}
	}
	return result
}

// parsed fails with a plain panic, which no case can take for the error that it expects.
func parsed[T any](value T, err error) T {
	if err != nil {
		panic(err.Error())
	}
	return value
}

// eval takes the type of a composite literal that leaves out its own.
func (s goScope) eval(node ast.Expr, elided reflect.Type) any {
	switch node := node.(type) {
	case *ast.Ident:
		if value, ok := s[node.Name]; ok {
			return value
		}
	case *ast.BasicLit:
		return basicLiteral(node.Kind, node.Value)
	case *ast.UnaryExpr:
		number := node.X.(*ast.BasicLit)
		return basicLiteral(number.Kind, node.Op.String()+number.Value)
	case *ast.SelectorExpr:
		receiver := reflect.ValueOf(s.eval(node.X, nil))
		if method := receiver.MethodByName(node.Sel.Name); method.IsValid() {
			return method.Interface()
		}
		return receiver.FieldByName(node.Sel.Name).Interface()
	case *ast.CallExpr:
		return s.call(node)
	case *ast.CompositeLit:
		return s.composite(node, elided)
	case *ast.FuncLit:
		return s.function(node)
	}
	panic(fmt.Sprintf("cannot evaluate %v", node))
}

func basicLiteral(kind token.Token, text string) any {
	switch kind {
	case token.INT:
		return parsed(strconv.Atoi(text))
	case token.FLOAT:
		return parsed(strconv.ParseFloat(text, 64))
	}
	return parsed(strconv.Unquote(text))
}

func (s goScope) typed(node ast.Expr, t reflect.Type) reflect.Value {
	if value := s.eval(node, t); value != nil {
		return reflect.ValueOf(value).Convert(t)
	}
	return reflect.Zero(t)
}

func (s goScope) call(node *ast.CallExpr) any {
	function := reflect.ValueOf(s.eval(node.Fun, nil))
	t, args := function.Type(), make([]reflect.Value, len(node.Args))
	for i, arg := range node.Args {
		if last := t.NumIn() - 1; t.IsVariadic() && i >= last {
			args[i] = s.typed(arg, t.In(last).Elem())
		} else {
			args[i] = s.typed(arg, t.In(i))
		}
	}
	if results := function.Call(args); len(results) > 0 {
		return results[0].Interface()
	}
	return nil
}

func goType(node ast.Expr) reflect.Type {
	switch node := node.(type) {
	case *ast.ArrayType:
		return reflect.SliceOf(goType(node.Elt))
	case *ast.MapType:
		return reflect.MapOf(goType(node.Key), goType(node.Value))
	}
	return map[string]reflect.Type{
		"any": reflect.TypeFor[any](), "bool": reflect.TypeFor[bool](), "int": reflect.TypeFor[int](),
		"float64": reflect.TypeFor[float64](), "string": reflect.TypeFor[string](), "Column": reflect.TypeFor[Column](),
	}[node.(*ast.Ident).Name]
}

func (s goScope) composite(node *ast.CompositeLit, t reflect.Type) any {
	if node.Type != nil {
		t = goType(node.Type)
	}
	if t.Kind() == reflect.Map {
		entries := reflect.MakeMap(t)
		for _, element := range node.Elts {
			pair := element.(*ast.KeyValueExpr)
			entries.SetMapIndex(s.typed(pair.Key, t.Key()), s.typed(pair.Value, t.Elem()))
		}
		return entries.Interface()
	}
	items := reflect.MakeSlice(t, 0, len(node.Elts))
	for _, element := range node.Elts {
		items = reflect.Append(items, s.typed(element, t.Elem()))
	}
	return items.Interface()
}

// function takes a func of Columns whose body is one return.
func (s goScope) function(node *ast.FuncLit) any {
	names, column := node.Type.Params.List[0].Names, goType(node.Type.Params.List[0].Type)
	signature := reflect.FuncOf(mapSlice(names, func(*ast.Ident) reflect.Type { return column }), []reflect.Type{column}, false)
	return reflect.MakeFunc(signature, func(args []reflect.Value) []reflect.Value {
		inner := maps.Clone(s)
		for i, name := range names {
			inner[name.Name] = args[i].Interface()
		}
		return []reflect.Value{inner.typed(node.Body.List[0].(*ast.ReturnStmt).Results[0], column)}
	}).Interface()
}

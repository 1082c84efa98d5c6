package engine

import (
	"reflect"
	"strings"

	"gospark/engine/internal/column"
	"gospark/engine/internal/encoder"
	"gospark/engine/internal/rdd"
)

// RDD gives the rows as an RDD, whose lineage shows the query's operators.
func (df DataFrame) RDD() RDD[Row] { return RDD[Row]{df.asRDD(reflect.TypeFor[Row]())} }

// RDD gives the values as an RDD, whose lineage shows the query's operators.
func (ds Dataset[T]) RDD() RDD[T] { return RDD[T]{ds.asRDD(reflect.TypeFor[T]())} }

func (df DataFrame) asRDD(element reflect.Type) UntypedRDD {
	sc, decoder := df.SparkSession().SparkContext(), df.decoder(element)
	query, outline := new(rdd.Query), (*rdd.Outline)(nil)
	if session := df.SparkSession(); !session.isRemote() {
		var err error
		query, outline, err = session.localEngine("RDD").Query(df.context(), df.plan())
		check(err)
	}
	query.Decode, query.Frame = decoder.Rows, df
	return sc.wrap(sc.graph.Query(sc.call("rdd"), element, query, outline))
}

// ToDF gives the elements as the rows of a DataFrame, as CreateDataFrame does. It takes
// the names of the columns, a StructType or DDL such as "id BIGINT, name STRING", or nothing.
func (r UntypedRDD) ToDF(namesOrSchema ...any) DataFrame {
	session := r.Context().session
	if len(namesOrSchema) == 1 {
		switch described := namesOrSchema[0].(type) {
		case *StructType:
			return session.CreateDataFrame(r, described)
		case string:
			var schema *StructType
			if strings.ContainsAny(described, " :") && Try(func() { schema = asSchema("ToDF", described) }) == nil {
				return session.CreateDataFrame(r, schema)
			}
		}
	}
	return session.createFromRDD(r, stringList("ToDF", namesOrSchema), nil)
}

// sampledRows is how many elements decide the schema of an RDD whose type does not, as in PySpark.
const sampledRows = 100

func (s *SparkSession) createFromRDD(r UntypedRDD, names []string, schema *StructType) DataFrame {
	if s.isRemote() {
		return conformed(s.typedFromRDD(r), names, schema)
	}
	element := r.element()
	if _, err := encoder.TypeOf(element); schema == nil && (names == nil || !listsValues(element)) && (err == nil || !isDynamic(element)) {
		return conformed(s.typedFromRDD(r), names, nil)
	}
	if schema == nil {
		schema = must(encoder.InferSchema(r.take("ToDF", sampledRows).Reflect(), names))
	}
	zone := s.settings().TimeZone
	return s.fromRDD(r, schema, func(values reflect.Value, _ *column.Scratch) (*column.Vector, error) {
		return (&encoder.Encoder{TimeZone: zone}).Columns(values, schema)
	})
}

// listsValues reports whether an element may stand for a row by listing its values.
func listsValues(t reflect.Type) bool {
	return (t.Kind() == reflect.Slice || t.Kind() == reflect.Array) && t.Elem().Kind() != reflect.Uint8
}

// isDynamic reports whether only the values of a type that has no encoder can tell their columns.
func isDynamic(t reflect.Type) bool {
	if t == reflect.TypeFor[Row]() || t.Kind() == reflect.Interface {
		return true
	}
	return (listsValues(t) || t.Kind() == reflect.Map) && isDynamic(t.Elem())
}

func (s *SparkSession) typedFromRDD(r UntypedRDD) DataFrame {
	if s.isRemote() {
		return carrier{s}.frame(r.node())
	} else if r.element() == reflect.TypeFor[Row]() {
		return s.createFromRDD(r, nil, nil)
	}
	serializer := must(encoder.NewSerializer(r.element()))
	return s.fromRDD(r, serializer.Schema(), serializer.Rows)
}

func (s *SparkSession) fromRDD(r UntypedRDD, schema *StructType, encode rdd.Encode) DataFrame {
	return s.newDataFrame(s.localEngine("ToDF").RDDTable(r.node(), schema, encode))
}

func (r UntypedRDD) typedFrame() DataFrame { return r.Context().session.typedFromRDD(r) }

package encoder

import (
	"math/big"
	"reflect"
	"strconv"
	"time"

	"gospark/engine/internal/column"
	"gospark/engine/internal/values"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

const secondsPerDay = 24 * 60 * 60

// appendAtomic adds a value that is not nil to a builder of a type that is not nested.
func (e *Encoder) appendAtomic(b *column.Builder, t types.DataType, v reflect.Value) error {
	source := atomicType(v.Type())
	if source == nil {
		return unacceptable(t, v)
	}
	switch from, to := source.Kind(), t.Kind(); {
	case to == types.Boolean && from == to:
		b.AppendBool(v.Bool())
	case (to == types.String || to == types.Binary) && from == types.String:
		b.AppendString(v.String())
	case (to == types.String || to == types.Binary) && from == types.Binary:
		b.AppendString(string(v.Bytes()))
	case to == types.String:
		return e.appendAsText(b, v)
	case to.IsIntegral() && (from.IsIntegral() || v.CanUint()):
		return appendInteger(b, to, v)
	case to.IsFloating() && from.IsNumeric() && v.Kind() != reflect.Struct:
		appendFloat(b, to, v)
	case to == types.Decimal && from.IsNumeric():
		return appendDecimal(b, t.(types.DecimalType), v)
	case to.IsDatetime() && from.IsDatetime():
		return e.appendDatetime(b, to, v)
	case to == types.DayTimeInterval && from == to:
		b.AppendInt(time.Duration(v.Int()).Microseconds())
	case to == types.CalendarInterval && from == to:
		b.AppendInt128(v.Interface().(types.Interval).Pack())
	case to == types.YearMonthInterval && from == types.CalendarInterval:
		interval := v.Interface().(types.Interval)
		if interval.Days != 0 || interval.Microseconds != 0 {
			return unacceptable(t, v)
		}
		b.AppendInt(int64(interval.Months))
	default:
		return unacceptable(t, v)
	}
	return nil
}

func (e *Encoder) appendAsText(b *column.Builder, v reflect.Value) error {
	value, dataType, err := Literal(v.Interface())
	if err == nil {
		b.AppendString(types.Format(value, dataType, e.TimeZone))
	}
	return err
}

func outOfBounds(t types.DataType, v reflect.Value) error {
	return sqlerr.New("VALUE_OUT_OF_BOUNDS", "The value %v does not fit in the type %s.", v, t.SimpleString())
}

func appendInteger(b *column.Builder, kind types.Kind, v reflect.Value) error {
	var value int64
	if v.CanInt() {
		value = v.Int()
	} else if value = int64(v.Uint()); value < 0 {
		return outOfBounds(kind, v)
	}
	if unused := 64 - 8<<(kind-types.Byte); value<<unused>>unused != value {
		return outOfBounds(kind, v)
	}
	b.AppendInt(value)
	return nil
}

func appendFloat(b *column.Builder, kind types.Kind, v reflect.Value) {
	var value float64
	switch {
	case v.CanFloat():
		value = v.Float()
	case v.CanInt():
		value = float64(v.Int())
	default:
		value = float64(v.Uint())
	}
	if kind == types.Float {
		value = float64(float32(value))
	}
	b.AppendFloat(value)
}

// appendDecimal rounds half up to the type's scale, as Spark does.
func appendDecimal(b *column.Builder, t types.DecimalType, v reflect.Value) error {
	exact, ok := new(big.Rat), true
	switch {
	case v.CanInt():
		exact.SetInt64(v.Int())
	case v.CanUint():
		exact.SetUint64(v.Uint())
	case v.CanFloat():
		exact, ok = exact.SetString(strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits()))
	default:
		unscaled, err := rescale(v.Interface().(values.Decimal), t)
		b.AppendInt128(unscaled)
		return err
	}
	if !ok {
		return outOfBounds(t, v)
	}
	digits, _ := new(big.Int).SetString(exact.Mul(exact, new(big.Rat).SetInt(types.PowerOfTen(t.Scale))).FloatString(0), 10)
	if digits.CmpAbs(types.PowerOfTen(t.Precision)) >= 0 {
		return decimalOutOfRange(v, t)
	}
	unscaled, _ := types.Int128OfBig(digits)
	b.AppendInt128(unscaled)
	return nil
}

func (e *Encoder) appendDatetime(b *column.Builder, kind types.Kind, v reflect.Value) error {
	var moment time.Time
	if v.Type() == dateType {
		date := v.Interface().(values.Date)
		if _, err := daysOf(date); err != nil {
			return err
		}
		moment = time.Date(date.Year, date.Month, date.Day, 0, 0, 0, 0, e.TimeZone)
		if kind != types.Timestamp {
			moment = date.Time()
		}
	} else {
		moment = v.Convert(timeType).Interface().(time.Time)
	}
	_, offset := moment.Zone()
	switch micros, err := microsOf(moment); {
	case err != nil:
		return err
	case kind == types.Date:
		b.AppendInt(values.DateOf(moment).Time().Unix() / secondsPerDay)
	case kind == types.TimestampNTZ:
		b.AppendInt(micros + int64(offset)*types.MicrosPerSecond)
	default:
		b.AppendInt(micros)
	}
	return nil
}

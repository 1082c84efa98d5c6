package cells

import (
	"fmt"
	"image"
	"reflect"
	"slices"
	"strings"

	"gospark/engine"
	"gospark/engine/host"
)

const (
	shownElements = 1000
	shownBytes    = 1 << 20
)

// BundleOf renders the values of a last expression.
func BundleOf(values []any) host.Bundle {
	if rich, ok := values[0].(host.Displayer); ok && len(values) == 1 && !IsNilPointer(rich) {
		return rich.MIMEBundle()
	}
	if picture, ok := values[0].(image.Image); ok && len(values) == 1 && !IsNilPointer(picture) && !picture.Bounds().Empty() && !isUniform(picture) {
		return engine.Image(picture).MIMEBundle()
	}
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = FormatValue(reflect.ValueOf(value))
	}
	return plain(Shorten(strings.Join(texts, " "), shownBytes))
}

// isUniform reports whether an image is a plain colour or an image.Rectangle, which are better read than seen.
func isUniform(picture image.Image) bool {
	switch picture.(type) {
	case *image.Uniform, image.Rectangle:
		return true
	}
	return false
}

func plain(text string) host.Bundle { return host.Bundle{"text/plain": text} }

// IsNilPointer reports whether value is a pointer that is nil.
func IsNilPointer(value any) bool {
	v := reflect.ValueOf(value)
	return v.Kind() == reflect.Pointer && v.IsNil()
}

// FormatValue is fmt's %v, but for long slices, which it cuts short, and
// values that contain themselves, on which fmt would overflow the stack.
func FormatValue(v reflect.Value) string {
	if !v.IsValid() {
		return "<nil>"
	}
	if v.Kind() == reflect.Slice && v.Len() > shownElements && !formatsItself(v) {
		first := strings.TrimSuffix(FormatValue(v.Slice(0, shownElements)), "]")
		return fmt.Sprintf("%s …] (%d elements)", first, v.Len())
	}
	if isOpaque(v) {
		return fmt.Sprintf("<%s>", v.Type())
	}
	if host.ContainsItself(v.Interface()) {
		return fmt.Sprintf("<%s that contains itself>", v.Type())
	}
	return fmt.Sprintf("%v", v.Interface())
}

// isOpaque reports whether fmt would show only addresses, as for a func or a DataFrameWriter.
func isOpaque(v reflect.Value) bool {
	if formatsItself(v) {
		return false
	}
	if v = reflect.Indirect(v); v.Kind() == reflect.Func {
		return !v.IsNil()
	}
	return v.Kind() == reflect.Struct && v.Type().PkgPath() == reflect.TypeFor[engine.DataFrame]().PkgPath() &&
		!slices.ContainsFunc(reflect.VisibleFields(v.Type()), reflect.StructField.IsExported)
}

func formatsItself(v reflect.Value) bool {
	if v.NumMethod() == 0 || !v.CanInterface() {
		return false
	}
	switch v.Interface().(type) {
	case fmt.Stringer, fmt.Formatter, error:
		return true
	}
	return false
}

// Shorten cuts text to about so many bytes, between characters.
func Shorten(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "") + "…"
}

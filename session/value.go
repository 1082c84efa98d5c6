package session

import (
	"context"
	"fmt"
	"image"
	"reflect"
	"slices"
	"strings"

	"gospark/engine"
	"gospark/engine/host"
	"gospark/interp"
)

const (
	shownElements = 1000
	shownBytes    = 1 << 20
)

// display renders a last expression's values. That runs the user's String
// methods and DataFrames' jobs, so it can fail and be interrupted.
func (s *Session) display(ctx context.Context, values ...any) (Bundle, error) {
	if len(values) == 0 {
		return nil, nil
	}
	var bundle Bundle
	if err := s.interp.Guard(ctx, func() { bundle = bundleOf(values) }); err != nil {
		return nil, err
	}
	return bundle, nil
}

func bundleOf(values []any) Bundle {
	if rich, ok := values[0].(host.Displayer); ok && len(values) == 1 && !isNilPointer(rich) {
		return rich.MIMEBundle()
	}
	if picture, ok := values[0].(image.Image); ok && len(values) == 1 && !isNilPointer(picture) && !picture.Bounds().Empty() && !isUniform(picture) {
		return engine.Image(picture).MIMEBundle()
	}
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = formatValue(reflect.ValueOf(value))
	}
	return plain(shorten(strings.Join(texts, " "), shownBytes))
}

// isUniform reports whether an image is a plain colour or an image.Rectangle, which are better read than seen.
func isUniform(picture image.Image) bool {
	switch picture.(type) {
	case *image.Uniform, image.Rectangle:
		return true
	}
	return false
}

func plain(text string) Bundle { return Bundle{"text/plain": text} }

func isNilPointer(value any) bool {
	v := reflect.ValueOf(value)
	return v.Kind() == reflect.Pointer && v.IsNil()
}

// formatValue is fmt's %v, but for long slices, which it cuts short, and
// values that contain themselves, on which fmt would overflow the stack.
func formatValue(v reflect.Value) string {
	if !v.IsValid() {
		return "<nil>"
	}
	if v.Kind() == reflect.Slice && v.Len() > shownElements && !formatsItself(v) {
		first := strings.TrimSuffix(formatValue(v.Slice(0, shownElements)), "]")
		return fmt.Sprintf("%s …] (%d elements)", first, v.Len())
	}
	if isOpaque(v) {
		return fmt.Sprintf("<%s>", v.Type())
	}
	if interp.ContainsItself(v.Interface()) {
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

// shorten cuts text to about so many bytes, between characters.
func shorten(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "") + "…"
}

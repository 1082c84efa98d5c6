// Package worker stands in for the engine's. It prints what each func of an int gives for 1 and 12, and each other value.
package worker

import (
	"context"
	"fmt"
	"io"
	"os"
	"reflect"

	"gospark/engine/host"
)

type Func struct {
	Native   host.Native
	Position string
}

func Main(load func([]byte) ([]Func, error)) {
	data, _ := io.ReadAll(os.Stdin)
	funcs, err := load(data)
	if err != nil {
		panic(err)
	}
	for _, f := range funcs {
		if f.Native.Map == nil {
			fmt.Printf("%+v\n", f.Native.Func)
			continue
		}
		results := reflect.MakeSlice(reflect.SliceOf(reflect.TypeOf(f.Native.Func).Out(0)), 2, 2)
		f.Native.Map(context.Background(), []reflect.Value{reflect.ValueOf([]int{1, 12})}, []reflect.Value{results})
		fmt.Println(results)
	}
}

package vm

import (
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"gospark/interp/internal/abi"
)

// A Callee turns the operands of a call, go or defer into a target and its arguments.
type Callee func(operands []reflect.Value) (target, []reflect.Value)

// Static is a call of a known function.
func Static(f *Function) Callee {
	closure := &Closure{Function: f}
	return func(operands []reflect.Value) (target, []reflect.Value) { return closure, operands }
}

// Builtin is a call of a built-in function.
func Builtin(op Op) Callee {
	return func(operands []reflect.Value) (target, []reflect.Value) { return op, operands }
}

// DeferredRecover is the callee of `defer recover()`, which acts as its
// function's own call of recover unless that function is itself panicking.
func DeferredRecover([]reflect.Value) (target, []reflect.Value) { return deferredRecover{}, nil }

type deferredRecover struct{}

func (deferredRecover) call(fr *Frame, _ []reflect.Value, pending *Failure) []reflect.Value {
	if pending == nil {
		Recover(fr, nil)
	}
	return nil
}

// Dynamic is a call of the func value in the first operand.
func Dynamic(signature reflect.Type) Callee {
	return func(operands []reflect.Value) (target, []reflect.Value) {
		funcValue := operands[0].UnsafePointer()
		if funcValue == nil {
			return Op(NilDereference), nil
		}
		if closure := ClosureOf(funcValue); closure != nil {
			return closure, operands[1:]
		}
		return compiledOp(signature, funcValue), operands[1:]
	}
}

// InterfaceMethod identifies a method of an interface type.
type InterfaceMethod struct {
	// ID is the name, qualified by its package if it is unexported.
	ID string
	// Index is the method's place in the interface's table.
	Index int
	// Signature is a shadow type that takes the data word first.
	Signature reflect.Type
}

// dispatch is where one method table leads.
type dispatch struct {
	table    unsafe.Pointer
	target   target
	receiver reflect.Type
}

// Invoke is a call of a method of the interface value in the first operand.
func Invoke(method InterfaceMethod) Callee {
	var latest atomic.Pointer[dispatch]
	var known sync.Map // table -> *dispatch
	return func(operands []reflect.Value) (target, []reflect.Value) {
		value := interfaceOf(operands[0])
		if value.Tab == nil {
			panic(errNilDereference)
		}
		found := latest.Load()
		if found == nil || found.table != value.Tab {
			entry, ok := known.Load(value.Tab)
			if !ok {
				entry, _ = known.LoadOrStore(value.Tab, method.resolve(value.Tab))
			}
			found = entry.(*dispatch)
			latest.Store(found)
		}
		operands[0] = abi.Unbox(found.receiver, value.Data)
		return found.target, operands
	}
}

func (m InterfaceMethod) resolve(table unsafe.Pointer) *dispatch {
	dynamic := abi.DynamicType(table)
	if methods, ok := methodSets.Load(dynamic); ok {
		f := methods.(map[string]*Function)[m.ID]
		return &dispatch{table, f, f.signature.In(0)}
	}
	op := m.intrinsic(abi.TypeOf(dynamic))
	if op == nil {
		op = compiledOp(m.Signature, abi.TableFunc(table, m.Index))
	}
	return &dispatch{table, op, m.Signature.In(0)}
}

func (m InterfaceMethod) intrinsic(dynamic reflect.Type) Op {
	if dynamic.Kind() != reflect.Pointer {
		return nil
	}
	return Intrinsic("(*"+dynamic.Elem().PkgPath()+"."+dynamic.Elem().Name()+")."+m.ID, m.Signature)
}

var methodSets sync.Map // descriptor -> map[string]*Function

// SetMethods records an interpreted type's methods by ID, so that interpreted
// code can call them without passing through compiled code.
func SetMethods(t reflect.Type, methods map[string]*Function) {
	methodSets.Store(abi.Descriptor(t), methods)
}

// Methods returns what SetMethods was given, and nil for a compiled type.
func Methods(t reflect.Type) map[string]*Function {
	methods, _ := methodSets.Load(abi.Descriptor(newest(t)))
	known, _ := methods.(map[string]*Function)
	return known
}

// Call is an ordinary call.
func (c Callee) Call() Op {
	return func(fr *Frame, operands []reflect.Value) []reflect.Value {
		target, arguments := c(operands)
		return target.call(fr, arguments, nil)
	}
}

// Go is the go statement.
func (c Callee) Go() Op {
	return func(fr *Frame, operands []reflect.Value) []reflect.Value {
		target, arguments := c(operands)
		// The new goroutine's traces end at this statement.
		body, position := fr.body, fr.position
		fr.thread.group.spawn(func(root *Frame) {
			root.body, root.position = &Body{Name: body.Name}, position
			target.call(root, arguments, nil)
		})
		return nil
	}
}

// Defer is the defer statement. Its last operand is the DeferStack to push on, or nil for its own.
func (c Callee) Defer() Op {
	return func(fr *Frame, operands []reflect.Value) []reflect.Value {
		last := len(operands) - 1
		owner := (*Frame)(operands[last].UnsafePointer())
		if owner == nil {
			owner = fr
		}
		target, arguments := c(slices.Clip(operands[:last]))
		owner.deferred = append(owner.deferred, deferredCall{target, arguments, fr.position})
		return nil
	}
}

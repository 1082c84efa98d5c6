package vm

import (
	"reflect"

	"gospark/interp/internal/abi"
)

// Channel makes the operations on channels of one element type, which are
// bare pointers to lowered code.
type Channel struct{ shadow reflect.Type }

// ChannelOf takes the element's shadow type.
func ChannelOf(element reflect.Type) Channel {
	return Channel{reflect.ChanOf(reflect.BothDir, element)}
}

func (c Channel) view(pointer reflect.Value) reflect.Value { return abi.Cast(pointer, c.shadow) }

// Make is make.
func (c Channel) Make() Op {
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value {
		size := intOf(arguments[0])
		if !isAddressable(size, c.shadow.Elem().Size()) {
			panic(runtimeError("makechan: size out of range"))
		}
		reserve(size, c.shadow.Elem().Size())
		return one(reflect.MakeChan(c.shadow, size).UnsafePointer())
	}
}

// Len is len.
func (c Channel) Len() Op {
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value { return one(c.view(arguments[0]).Len()) }
}

// Cap is cap.
func (c Channel) Cap() Op {
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value { return one(c.view(arguments[0]).Cap()) }
}

// Close is close.
func (c Channel) Close() Op {
	return func(_ *Frame, arguments []reflect.Value) []reflect.Value {
		c.view(arguments[0]).Close()
		return nil
	}
}

// Send is the send statement.
func (c Channel) Send() Op {
	return func(fr *Frame, arguments []reflect.Value) []reflect.Value {
		if channel := c.view(arguments[0]); !channel.TrySend(arguments[1]) {
			fr.await(reflect.SelectCase{Dir: reflect.SelectSend, Chan: channel, Send: arguments[1]})
		}
		return nil
	}
}

// Receive is the receive operator.
func (c Channel) Receive(commaOk bool) Op {
	return func(fr *Frame, arguments []reflect.Value) []reflect.Value {
		channel := c.view(arguments[0])
		received, ok := channel.TryRecv()
		if !received.IsValid() {
			_, received, ok = fr.await(reflect.SelectCase{Dir: reflect.SelectRecv, Chan: channel})
		}
		if commaOk {
			return []reflect.Value{received, reflect.ValueOf(ok)}
		}
		return []reflect.Value{received}
	}
}

// await is a blocking select that also ends, unwinding the frame, when its group stops.
func (fr *Frame) await(cases ...reflect.SelectCase) (chosen int, received reflect.Value, ok bool) {
	stopped := reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(fr.thread.group.stopped)}
	fr.waiting(func() { chosen, received, ok = reflect.Select(append(cases, stopped)) })
	if chosen == len(cases) {
		fr.stop()
	}
	return chosen, received, ok
}

// SelectCase is one clause of a select statement.
type SelectCase struct {
	Channel Channel
	IsSend  bool
}

// Select takes each clause's channel, followed by its value if it sends. It
// returns the chosen index (-1 for default), whether a value was received, and
// one value for each clause that receives.
func Select(clauses []SelectCase, blocking bool) Op {
	return func(fr *Frame, arguments []reflect.Value) []reflect.Value {
		cases := make([]reflect.SelectCase, len(clauses), len(clauses)+1)
		for i, clause := range clauses {
			cases[i] = reflect.SelectCase{Dir: reflect.SelectRecv, Chan: clause.Channel.view(arguments[0])}
			if arguments = arguments[1:]; clause.IsSend {
				cases[i].Dir, cases[i].Send, arguments = reflect.SelectSend, arguments[0], arguments[1:]
			}
		}
		var chosen int
		var received reflect.Value
		var ok bool
		if blocking {
			chosen, received, ok = fr.await(cases...)
		} else if chosen, received, ok = reflect.Select(append(cases, reflect.SelectCase{Dir: reflect.SelectDefault})); chosen == len(cases) {
			chosen = -1
		}
		results := []reflect.Value{reflect.ValueOf(chosen), reflect.ValueOf(ok)}
		for i, clause := range clauses {
			switch {
			case clause.IsSend:
			case i == chosen:
				results = append(results, received)
			default:
				results = append(results, reflect.Zero(clause.Channel.shadow.Elem()))
			}
		}
		return results
	}
}

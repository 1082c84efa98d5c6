package vm

import (
	"fmt"
	"go/token"
	"iter"
	"log"
	"path"

	"gospark/interp/internal/abi"
)

// callerAt is runtime.Caller, which would otherwise report the interpreter's own frames.
func (fr *Frame) callerAt(skip int) (pc uintptr, file string, line int, ok bool) {
	for locate := fr.thread.group.machine.host.Locate; fr != nil; fr = fr.caller {
		if fr.body == nil || fr.body.IsWrapper {
			continue
		}
		if skip--; skip < 0 {
			file, line = locate(fr.position)
			return 0, file, line, true
		}
	}
	return 0, "", 0, false
}

// Callers gives the interpreted calls that led the present goroutine into compiled code, the innermost first.
func Callers() iter.Seq[token.Pos] {
	return func(yield func(token.Pos) bool) {
		if known, ok := threads.Load(abi.Goroutine()); ok {
			for fr := known.(*thread).top; fr != nil && yield(fr.position); {
				fr = fr.caller
			}
		}
	}
}

// log is a logger's Output, with the cell's line where its flags ask for one.
func (fr *Frame) log(logger *log.Logger, depth int, message string) error {
	const fileFlags = log.Lshortfile | log.Llongfile
	flags, prefix := logger.Flags(), logger.Prefix()
	if flags&fileFlags == 0 {
		return logger.Output(depth, message)
	}
	_, file, line, _ := fr.callerAt(depth - 1)
	if flags&log.Lshortfile != 0 {
		file = path.Base(file)
	}
	if flags&log.Lmsgprefix != 0 {
		prefix, message = "", prefix+message
	}
	fr.thread.group.machine.logging.Lock()
	defer fr.thread.group.machine.logging.Unlock()
	return log.New(logger.Writer(), prefix, flags&^fileFlags).Output(depth, fmt.Sprintf("%s:%d: %s", file, line, message))
}

// addLogIntrinsics covers Output, and Print, Fatal and Panic in their three forms, as functions and as methods.
func addLogIntrinsics(table map[string]any) {
	table["log.Output"] = func(fr *Frame, depth int, message string) error { return fr.log(log.Default(), depth, message) }
	table["(*log.Logger).Output"] = (*Frame).log
	for verb, after := range map[string]func(*Frame, string){
		"Print": func(*Frame, string) {},
		"Fatal": func(fr *Frame, _ string) { fr.exit(1) },
		"Panic": func(_ *Frame, message string) { panic(message) },
	} {
		emit := func(fr *Frame, logger *log.Logger, message string) {
			_ = fr.log(logger, 1, message) // As in package log.
			after(fr, message)
		}
		function, method := "log."+verb, "(*log.Logger)."+verb
		table[function] = func(fr *Frame, v []any) { emit(fr, log.Default(), fmt.Sprint(v...)) }
		table[function+"f"] = func(fr *Frame, f string, v []any) { emit(fr, log.Default(), fmt.Sprintf(f, v...)) }
		table[function+"ln"] = func(fr *Frame, v []any) { emit(fr, log.Default(), fmt.Sprintln(v...)) }
		table[method] = func(fr *Frame, l *log.Logger, v []any) { emit(fr, l, fmt.Sprint(v...)) }
		table[method+"f"] = func(fr *Frame, l *log.Logger, f string, v []any) { emit(fr, l, fmt.Sprintf(f, v...)) }
		table[method+"ln"] = func(fr *Frame, l *log.Logger, v []any) { emit(fr, l, fmt.Sprintln(v...)) }
	}
}

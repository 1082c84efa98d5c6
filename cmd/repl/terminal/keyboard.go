package terminal

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"github.com/chzyer/readline"
	"golang.org/x/sys/unix"
)

// Keys beyond those that readline names.
const (
	keyNone rune = -100 - iota
	keyDelete
	keyNewline // Alt-Enter
	keyEscape
	keyPaste
)

const (
	pasteOn, pasteOff = "\x1b[?2004h", "\x1b[?2004l"
	pasteEnd          = "\x1b[201~"
	// escapeDelay tells the Escape key from the start of a sequence.
	escapeDelay = 100 * time.Millisecond
)

// keyboard reads the terminal only while asked to, and can stop waiting.
// readline's own reader can do neither, and knows nothing of pastes.
type keyboard struct {
	file         *os.File
	reader       *bufio.Reader
	woken, waker *os.File
	ctx          context.Context
}

func newKeyboard(file *os.File) (k *keyboard, err error) {
	k = &keyboard{file: file}
	k.reader = bufio.NewReaderSize(k, 64<<10)
	k.woken, k.waker, err = os.Pipe()
	return k, err
}

// until makes reads fail once ctx is done.
func (k *keyboard) until(ctx context.Context) (stop func() bool) {
	k.ctx = ctx
	return context.AfterFunc(ctx, func() { _, _ = k.waker.Write([]byte{0}) })
}

func (k *keyboard) Read(p []byte) (int, error) {
	for k.ctx.Err() == nil {
		if ready, err := k.wait(nil); ready || err != nil {
			return k.file.Read(p)
		}
	}
	return 0, k.ctx.Err()
}

// wait uses select, since poll does not work on macOS's terminals.
func (k *keyboard) wait(timeout *unix.Timeval) (ready bool, err error) {
	input, woken := int(k.file.Fd()), int(k.woken.Fd())
	var set unix.FdSet
	set.Set(input)
	set.Set(woken)
	if _, err := unix.Select(max(input, woken)+1, &set, nil, nil, timeout); errors.Is(err, unix.EINTR) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	if set.IsSet(woken) {
		_, err = k.woken.Read(make([]byte, 16))
	}
	return set.IsSet(input), err
}

// pending reports whether more input comes within the delay. With none, it tells
// a paste from typing on a terminal that does not mark pastes.
func (k *keyboard) pending(delay time.Duration) bool {
	if k.reader.Buffered() > 0 {
		return true
	}
	timeout := unix.NsecToTimeval(int64(delay))
	ready, _ := k.wait(&timeout)
	return ready
}

// takeInterrupt reports whether Ctrl-C came right after Enter, too early to be a signal.
func (k *keyboard) takeInterrupt() bool {
	if k.reader.Buffered() == 0 {
		return false
	}
	key, _ := k.reader.ReadByte()
	if key != readline.CharInterrupt {
		_ = k.reader.UnreadByte()
	}
	return key == readline.CharInterrupt
}

// line reads a line that the terminal's driver has edited, or that was typed
// ahead while the editor ran.
func (k *keyboard) line() (string, error) {
	var line []byte
	for {
		switch b, err := k.reader.ReadByte(); {
		case b == '\n', b == '\r', errors.Is(err, io.EOF) && len(line) > 0:
			return string(line), nil
		case err != nil:
			return "", err
		default:
			line = append(line, b)
		}
	}
}

// key reads one key press; for keyPaste, also the text.
func (k *keyboard) key() (key rune, pasted string, err error) {
	if key, _, err = k.reader.ReadRune(); key != readline.CharEsc {
		if key == '\r' && k.reader.Buffered() > 0 {
			if next, _ := k.reader.Peek(1); next[0] == '\n' {
				_, err = k.reader.Discard(1)
			}
		}
		return key, "", err
	}
	if !k.pending(escapeDelay) {
		return keyEscape, "", nil
	}
	sequence, err := k.sequence()
	if key = keyOfSequence(sequence); key == keyPaste {
		pasted, err = k.paste()
	}
	return key, pasted, err
}

func (k *keyboard) sequence() (string, error) {
	first, _, err := k.reader.ReadRune()
	sequence := string(first)
	for more := first == '[' || first == 'O'; more && err == nil; {
		var b byte
		b, err = k.reader.ReadByte()
		sequence, more = sequence+string(b), b >= ' ' && b < '@'
	}
	return sequence, err
}

func keyOfSequence(sequence string) rune {
	switch sequence {
	case "[A", "OA":
		return readline.CharPrev
	case "[B", "OB":
		return readline.CharNext
	case "[C", "OC":
		return readline.CharForward
	case "[D", "OD":
		return readline.CharBackward
	case "[H", "OH", "[1~", "[7~":
		return readline.CharLineStart
	case "[F", "OF", "[4~", "[8~":
		return readline.CharLineEnd
	case "f", "[1;5C", "[1;3C":
		return readline.MetaForward
	case "b", "[1;5D", "[1;3D":
		return readline.MetaBackward
	case "d":
		return readline.MetaDelete
	case "\x7f":
		return readline.MetaBackspace
	case "[3~":
		return keyDelete
	case "\r", "\n":
		return keyNewline
	case "[200~":
		return keyPaste
	}
	return keyNone
}

func (k *keyboard) paste() (string, error) {
	var text strings.Builder
	for !strings.HasSuffix(text.String(), pasteEnd) {
		chunk, err := k.reader.ReadString('~')
		if err != nil {
			return "", err
		}
		text.WriteString(chunk)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimSuffix(text.String(), pasteEnd)), nil
}

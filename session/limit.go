package session

import (
	"fmt"
	"strings"
	"sync"

	"gospark/render"
)

const (
	// NotebookOutputLimit is how much of one cell's text a notebook gets.
	NotebookOutputLimit = 32 << 20
	// switchCost is about what a notebook spends on each change of stream.
	switchCost = 512
	tailBytes  = 4 << 10
)

// Limited keeps a flood of text from a notebook, which would hold all of it.
// Past NotebookOutputLimit it keeps only the last lines, for Finish.
type Limited struct {
	Frontend

	mu      sync.Mutex
	spent   int
	stream  Stream
	dropped int
	tail    []byte
}

// Write passes text on until the limit is reached.
func (l *Limited) Write(stream Stream, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if stream != l.stream {
		l.stream, l.spent = stream, l.spent+switchCost
	}
	room := NotebookOutputLimit - l.spent
	l.spent += len(text)
	if len(text) <= room {
		l.Frontend.Write(stream, text)
		return
	}
	if l.dropped == 0 {
		if room > 0 {
			l.Frontend.Write(stream, text[:room])
			text = text[room:]
		}
		l.Frontend.Write(Stderr, fmt.Sprintf("\n[This cell has reached a notebook's limit of %s of output. It runs on; write long output to a file.]\n", render.Bytes(NotebookOutputLimit)))
	}
	l.dropped += len(text)
	l.tail = append(l.tail, text[max(len(text)-tailBytes, 0):]...)
	if len(l.tail) > 2*tailBytes {
		l.tail = append(l.tail[:0], l.tail[len(l.tail)-tailBytes:]...)
	}
}

// Finish shows the end of the text, if some was left out.
func (l *Limited) Finish() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.tail) == 0 {
		return
	}
	tail := string(l.tail[max(len(l.tail)-tailBytes, 0):])
	if _, lines, _ := strings.Cut(tail, "\n"); lines != "" && len(tail) < l.dropped {
		tail = lines
	}
	l.Frontend.Write(Stderr, fmt.Sprintf("[%s left out. The output ends:]\n", render.Bytes(int64(l.dropped-len(tail)))))
	l.Frontend.Write(l.stream, tail)
	l.tail = nil
}

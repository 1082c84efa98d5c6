package jupyter

import (
	"unicode/utf8"

	"gospark/render"
)

// The contents below are those that both the kernel and our client use.

// Object is a JSON object that is only ever written.
type Object map[string]any

// ExecuteRequest is the content of execute_request.
type ExecuteRequest struct {
	Code            string            `json:"code"`
	Silent          bool              `json:"silent"`
	StoreHistory    bool              `json:"store_history"`
	UserExpressions map[string]string `json:"user_expressions"`
	AllowStdin      bool              `json:"allow_stdin"`
	StopOnError     bool              `json:"stop_on_error"`
	// Terminal is our own addition, by which gospark attach has tables and charts fitted to it.
	Terminal *render.Screen `json:"gospark_terminal,omitempty"`
}

// Error is the content of error, and part of any reply whose status is "error".
type Error struct {
	Name      string   `json:"ename"`
	Value     string   `json:"evalue"`
	Traceback []string `json:"traceback"`
}

// ExecuteReply is what a client needs of execute_reply.
type ExecuteReply struct {
	Status         string `json:"status"`
	ExecutionCount int    `json:"execution_count"`
	Error
}

// Stream is the content of stream.
type Stream struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Display is the content of display_data, update_display_data and execute_result.
type Display struct {
	Data           Object `json:"data"`
	Metadata       Object `json:"metadata"`
	ExecutionCount *int   `json:"execution_count,omitempty"`
	Transient      struct {
		DisplayID string `json:"display_id,omitempty"`
	} `json:"transient,omitzero"`
}

// ProgressDisplay begins the display id of a cell's progress bars.
const ProgressDisplay = "gospark-progress-"

// CursorRequest is the content of complete_request and inspect_request.
type CursorRequest struct {
	Code   string `json:"code"`
	Cursor int    `json:"cursor_pos"`
}

// CompleteReply is the content of complete_reply.
type CompleteReply struct {
	Status   string   `json:"status"`
	Matches  []string `json:"matches"`
	Start    int      `json:"cursor_start"`
	End      int      `json:"cursor_end"`
	Metadata Object   `json:"metadata"`
}

// InputReply is the content of input_reply.
type InputReply struct {
	Value string `json:"value"`
}

// EndOfInput is the InputReply value by which clients signal Ctrl-D.
const EndOfInput = "\x04"

// InterruptRequest is the content of interrupt_request. Only is our addition:
// it names one execute_request, so that a terminal can withdraw its own cell
// without stopping the notebook's.
type InterruptRequest struct {
	Only string `json:"gospark_msg_id,omitempty"`
}

// ByteOffset converts a cursor position, which counts code points. It clamps,
// because some clients count UTF-16 units and so overshoot.
func ByteOffset(text string, cursor int) int {
	for offset := range text {
		if cursor <= 0 {
			return offset
		}
		cursor--
	}
	return len(text)
}

// CursorPosition is the inverse of ByteOffset.
func CursorPosition(text string, offset int) int { return utf8.RuneCountInString(text[:offset]) }

package session

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gospark/engine"
	"gospark/render"
)

// notebook is an .ipynb file. What we don't use stays as it was read.
type notebook struct {
	Cells    []*notebookCell `json:"cells"`
	Metadata json.RawMessage `json:"metadata"`
	Format   int             `json:"nbformat"`
	Minor    int             `json:"nbformat_minor"`
}

type notebookCell struct {
	Attachments    json.RawMessage `json:"attachments,omitempty"`
	Type           string          `json:"cell_type"`
	ExecutionCount json.RawMessage `json:"execution_count,omitempty"`
	ID             string          `json:"id,omitempty"`
	Metadata       json.RawMessage `json:"metadata"`
	Outputs        []object        `json:"outputs,omitzero"`
	Source         json.RawMessage `json:"source"`
}

// text reads the source, which is a string or a list of lines.
func (c *notebookCell) text() (source string, ok bool) {
	lines := []string{""}
	ok = json.Unmarshal(c.Source, &lines[0]) == nil || json.Unmarshal(c.Source, &lines) == nil
	return strings.Join(lines, ""), ok
}

type object = map[string]any

const notebookMetadata = `{"kernelspec": {"name": "gospark", "display_name": "Go-Spark", "language": "go"}, "language_info": {"name": "go"}}`

func (s *Script) readNotebook(text string) error {
	s.notebook = new(notebook)
	if err := json.Unmarshal([]byte(text), s.notebook); err != nil {
		return fmt.Errorf("%s is not a notebook: %w", s.Path, err)
	}
	if s.notebook.Format != 4 || slices.Contains(s.notebook.Cells, nil) {
		return fmt.Errorf("%s is not a notebook of format 4", s.Path)
	}
	var metadata struct{ Kernelspec struct{ Language string } }
	_ = json.Unmarshal(s.notebook.Metadata, &metadata) // all of it is optional
	if language := metadata.Kernelspec.Language; language != "" && !strings.EqualFold(language, "go") {
		return fmt.Errorf("cannot run %s: its cells are %s, not Go", s.Path, language)
	}
	for i, record := range s.notebook.Cells {
		if record.Type != "code" {
			continue
		}
		source, ok := record.text()
		if !ok {
			return fmt.Errorf("%s is not a notebook: cell %d has no source text", s.Path, i+1)
		}
		var metadata struct{ Tags []string }
		_ = json.Unmarshal(record.Metadata, &metadata)
		cell := Cell{Name: fmt.Sprintf("%s[%d]", s.Path, len(s.Cells)+1), Source: source}
		s.Cells = append(s.Cells, &ScriptCell{Cell: cell, tags: metadata.Tags, record: record})
	}
	return nil
}

// recorder copies a script's events into a notebook as they go to the console.
type recorder struct {
	console  Frontend
	notebook *notebook
	path     string
	draft    *os.File // becomes the notebook, so that no one sees half of it
	cell     *Limited
	outputs  *cellOutputs
	count    int
}

func newRecorder(script *Script, path string, console Frontend) (*recorder, error) {
	if !script.is(".gos") && !script.is(".ipynb") {
		return nil, errors.New("--output needs a .gos or .ipynb file to run")
	}
	if filepath.Ext(path) != ".ipynb" {
		return nil, fmt.Errorf("--output %s: the name must end in .ipynb", path)
	}
	mode := os.FileMode(0o666)
	if old, err := os.Stat(path); err == nil {
		mode = old.Mode().Perm() // a private notebook stays private
	}
	draft, err := os.OpenFile(path+"."+rand.Text()[:8]+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, fmt.Errorf("--output %s: %w", path, errors.Unwrap(err))
	}
	// A cell may change the working folder.
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	r := &recorder{console: console, notebook: script.notebook, path: path, draft: draft}
	if r.notebook == nil {
		r.notebook = &notebook{Cells: []*notebookCell{}, Metadata: json.RawMessage(notebookMetadata), Format: 4, Minor: 5}
	}
	for _, cell := range script.Cells {
		if cell.record == nil {
			r.notebook.Cells = append(r.notebook.Cells, r.newRecord(cell))
		}
		cell.record.Outputs, cell.record.ExecutionCount = []object{}, json.RawMessage("null")
	}
	return r, nil
}

func (r *recorder) newRecord(cell *ScriptCell) *notebookCell {
	source, _ := json.Marshal(engine.RedactTokens(cell.Source))
	metadata, _ := json.Marshal(object{"tags": append([]string{}, cell.tags...)})
	cell.record = &notebookCell{Type: "code", Source: source, Metadata: metadata, Outputs: []object{}}
	if r.notebook.Minor >= 5 {
		cell.record.ID = rand.Text()
	}
	return cell.record
}

func (r *recorder) insertAfter(cell, injected *ScriptCell) {
	r.notebook.Cells = slices.Insert(r.notebook.Cells, slices.Index(r.notebook.Cells, cell.record)+1, r.newRecord(injected))
}

func (r *recorder) begin(cell *ScriptCell) {
	r.count++
	cell.record.ExecutionCount = fmt.Append(nil, r.count)
	r.outputs = &cellOutputs{record: cell.record}
	r.cell = &Limited{Frontend: r.outputs}
}

// end closes the cell's record. Its result, if it has one, was the last display.
func (r *recorder) end(hasResult bool, failure *Failure) {
	record := r.outputs.record
	if hasResult {
		result := record.Outputs[len(record.Outputs)-1]
		result["output_type"], result["execution_count"] = "execute_result", r.count
	}
	r.cell.Finish()
	if failure != nil {
		r.outputs.add(object{"output_type": "error", "ename": failure.Name, "evalue": failure.Message, "traceback": failure.Lines(true)})
	}
	r.outputs.add()
	r.cell = nil
}

func (r *recorder) save() error {
	draft := filepath.Join(filepath.Dir(r.path), filepath.Base(r.draft.Name()))
	defer os.Remove(draft)
	encoder := json.NewEncoder(r.draft)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	if err := errors.Join(encoder.Encode(r.notebook), r.draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft, r.path)
}

func (r *recorder) Write(stream Stream, text string) {
	r.console.Write(stream, text)
	if r.cell != nil {
		r.cell.Write(stream, text)
	}
}

func (r *recorder) Display(bundle Bundle) {
	r.console.Display(bundle)
	if r.cell != nil {
		r.cell.Display(bundle)
	}
}

func (r *recorder) Progress(bars Bundle) { r.console.Progress(bars) }

func (r *recorder) Screen() render.Screen { return render.Screen{Pictures: true} }

func (r *recorder) ReadLine(ctx context.Context) (string, error) { return r.console.ReadLine(ctx) }

// cellOutputs gathers one cell's text and displays.
type cellOutputs struct {
	Frontend // never asked for progress or input
	record   *notebookCell
	stream   Stream
	text     strings.Builder
}

func (c *cellOutputs) Write(stream Stream, text string) {
	if stream != c.stream {
		c.add()
	}
	c.stream = stream
	c.text.WriteString(text)
}

func (c *cellOutputs) Display(bundle Bundle) {
	c.add(object{"output_type": "display_data", "data": MIMEData(bundle), "metadata": object{}})
}

// add appends the gathered text, and then any outputs.
func (c *cellOutputs) add(outputs ...object) {
	if c.text.Len() > 0 {
		outputs = slices.Insert(outputs, 0, object{"output_type": "stream", "name": c.stream, "text": c.text.String()})
		c.text.Reset()
	}
	c.record.Outputs = append(c.record.Outputs, outputs...)
}

// MIMEData is a bundle as Jupyter wants it, with JSON forms as JSON and not text.
func MIMEData(bundle Bundle) map[string]any {
	data := object{}
	for mime, text := range bundle {
		data[mime] = text
		if strings.HasSuffix(mime, "json") && json.Valid([]byte(text)) {
			data[mime] = json.RawMessage(text)
		}
	}
	return data
}

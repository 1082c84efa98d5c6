package session

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"gospark/notebooks"
)

// Lesson is a notebook to go through a step at a time.
type Lesson struct {
	// Number is how the command line names it: 0 for the tour.
	Number, Title string
	Steps         []Step

	file string
}

// Step is some Markdown, or a cell.
type Step struct {
	Prose string
	Cell  *ScriptCell
	// Exercise names the exercise that the cell is the place to answer. The next step is its check.
	Exercise string
}

// Lessons gives the tour and the lessons, in order.
func Lessons() (lessons []Lesson, err error) {
	files, _ := fs.Glob(notebooks.Files, "*.ipynb") // the pattern is sound
	for _, file := range files {
		text, err := notebooks.Files.ReadFile(file)
		if err != nil {
			return nil, err
		}
		script := &Script{Path: file}
		if err := script.readNotebook(string(text)); err != nil {
			return nil, err
		}
		lesson := Lesson{Number: file[:1], Steps: script.steps(), file: file}
		lesson.Title, _, _ = strings.Cut(strings.TrimPrefix(lesson.Steps[0].Prose, "# "), "\n")
		lessons = append(lessons, lesson)
	}
	return lessons, nil
}

// FindLesson takes a lesson's number, or a word of its file's name such as "tour".
func FindLesson(name string) (Lesson, error) {
	lessons, err := Lessons()
	if err != nil {
		return Lesson{}, err
	}
	wanted := strings.Trim(strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(name), "notebooks/"), "lesson"), " -")
	if len(wanted) == 2 {
		wanted = strings.TrimPrefix(wanted, "0")
	}
	lessons = slices.DeleteFunc(lessons, func(l Lesson) bool { return wanted == "" || !strings.Contains(l.file, wanted) })
	if len(lessons) != 1 {
		return Lesson{}, fmt.Errorf("there is no lesson %s; `gospark learn` lists them", name)
	}
	return lessons[0], nil
}

func (s *Script) steps() (steps []Step) {
	cells := s.Cells
	for _, record := range s.notebook.Cells {
		if record.Type != "code" {
			prose, _ := record.text()
			steps = append(steps, Step{Prose: prose})
			continue
		}
		if name, isCheck := strings.CutPrefix(cells[0].Source, "%check "); isCheck {
			steps[len(steps)-1].Exercise = name
		}
		steps, cells = append(steps, Step{Cell: cells[0]}), cells[1:]
	}
	return steps
}

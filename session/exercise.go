package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gospark/interp"
	"gospark/notebooks"
	"gospark/render"
)

const wrongAnswer = "WrongAnswer"

// exercise is a cell of notebooks/checks/N.gos. Its title is its name and the variables that hold
// the answer, and its comments "// Hint:" and "// Right:" are what to say before and after.
// Its code returns what is wrong, if anything is.
type exercise struct {
	name      string
	variables []string
	code      string
}

// lessonCell finds the cell for an exercise, such as 2.1, in the checks or the solutions.
func lessonCell(folder, name string) *ScriptCell {
	lesson, _, _ := strings.Cut(name, ".")
	text, _ := notebooks.Files.ReadFile(folder + "/" + lesson + ".gos") // no file has no cells
	script := new(Script)
	script.splitCells(string(text))
	for _, cell := range script.Cells {
		if first, _, _ := strings.Cut(cell.title, " "); first == name {
			return cell
		}
	}
	return nil
}

func findExercise(name string) (e exercise, found bool) {
	cell := lessonCell("checks", name)
	if cell == nil {
		return e, false
	}
	return exercise{name, strings.Fields(cell.title)[1:], cell.Source}, true
}

// comment joins the comment lines from the one that begins with label, up to the next label.
func (e exercise) comment(label string) string {
	_, rest, _ := strings.Cut(e.code, "// "+label+": ")
	lines := strings.Split(rest, "\n")
	text := lines[0]
	for _, line := range lines[1:] {
		more, continues := strings.CutPrefix(line, "//   ")
		if !continues {
			break
		}
		text += " " + more
	}
	return text
}

// missing lists the answer's variables that are not declared, or still have their zero value.
func (s *Session) missing(e exercise) []string {
	variables := s.interp.Variables()
	return slices.DeleteFunc(slices.Clone(e.variables), func(name string) bool {
		return slices.ContainsFunc(variables, func(v interp.Variable) bool { return v.Name == name && !v.Value.IsZero() })
	})
}

// Answered reports whether there is an answer, right or wrong, for an exercise's check to look at.
func (s *Session) Answered(name string) bool {
	e, found := findExercise(name)
	return found && len(s.missing(e)) == 0
}

func (c call) noSuchExercise() *Failure {
	if c.argument == "" {
		return c.misuse()
	}
	return c.failure(usageError, fmt.Sprintf("the lessons have no exercise %s; their names are like 2.1", c.argument))
}

// checkExercise is %check. Only a wrong answer fails the cell.
func (s *Session) checkExercise(ctx context.Context, c call) (Bundle, error) {
	e, found := findExercise(c.argument)
	if !found {
		return nil, c.noSuchExercise()
	}
	if missing := s.missing(e); len(missing) > 0 {
		s.say("33", fmt.Sprintf("Exercise %s is not answered yet: set %s.", e.name, strings.Join(missing, ", ")), "Hint: "+e.comment("Hint"))
		return nil, nil
	}
	restore := s.spark.Conf().Save()
	result, err := s.interp.Run(ctx, Cell{Name: "%check", Source: "func() string {\n" + e.code + "\nreturn \"\"\n}()"})
	restore()
	var problem string
	switch failure := newFailure(err); {
	case failure == nil:
		problem = fmt.Sprint(result.Values...)
	case failure.Name == interrupted:
		return nil, ctx.Err()
	case failure.Name == "CompileError":
		problem = "the check cannot read it. Run the cells above first, and keep the types that the exercise declares (" + failure.Message + ")"
	default:
		problem = "running it failed: " + failure.Message
	}
	if problem != "" {
		return nil, &Failure{Name: wrongAnswer, Message: fmt.Sprintf("✗ Exercise %s is not right yet: %s\nTry again, or see %%solution %[1]s.", e.name, problem)}
	}
	s.say(render.Green, fmt.Sprintf("✓ Exercise %s is right.", e.name), e.comment("Right"))
	return nil, nil
}

// say prints a verdict, and a paragraph below it.
func (s *Session) say(style render.Style, verdict, paragraph string) {
	const notebookColumns = 100
	screen := s.out.Screen()
	columns := notebookColumns
	if screen.Columns > 0 {
		columns = min(columns, screen.Columns-1)
	}
	s.out.Text(screen.Paint(style, verdict) + "\n" + strings.Join(render.Wrap("", paragraph, columns), "\n") + "\n")
}

// showSolution is %solution.
func (s *Session) showSolution(_ context.Context, c call) (Bundle, error) {
	cell := lessonCell("solutions", c.argument)
	if cell == nil {
		return nil, c.noSuchExercise()
	}
	return Bundle{"text/plain": cell.Source, "text/markdown": "```go\n" + cell.Source + "\n```"}, nil
}

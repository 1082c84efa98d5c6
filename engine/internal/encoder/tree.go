package encoder

import (
	"slices"
	"strings"
)

// Tree describes a step of a serializer or a deserializer, and the steps that feed it.
type Tree struct {
	// Label is the field or column that the step makes, if it makes one.
	Label string
	// Name is Spark's for the step where Spark has it. A leaf has only a Detail: the value that is read.
	Name, Detail string
	Args         []*Tree
}

func leaf(value string) *Tree { return &Tree{Detail: value} }

func step(name, detail string, args ...*Tree) *Tree {
	return &Tree{Name: name, Detail: detail, Args: args}
}

func (t *Tree) labelled(label string) *Tree {
	labelled := *t
	labelled.Label = label
	return &labelled
}

// Head writes the step without those that feed it.
func (t *Tree) Head() string { return t.call(nil) }

// Line writes the tree as nested calls.
func (t *Tree) Line() string {
	args := make([]string, len(t.Args))
	for i, arg := range t.Args {
		if args[i] = arg.Line(); arg.Label != "" {
			args[i] = arg.Label + ": " + args[i]
		}
	}
	return t.call(args)
}

func (t *Tree) call(args []string) string {
	if t.Detail != "" {
		args = slices.Insert(args, 0, t.Detail)
	}
	if t.Name == "" || len(args) == 0 {
		return t.Name + t.Detail
	}
	return t.Name + "(" + strings.Join(args, ", ") + ")"
}

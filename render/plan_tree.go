package render

import (
	"fmt"
	"strings"
)

// planNode is one operator's text. Its inner trees, such as subqueries, are set further in than its children.
type planNode struct {
	line string
	// details are further lines.
	details         []string
	inner, children []planNode
}

func (n planNode) String() string {
	var text strings.Builder
	n.write(&text, "", "")
	return text.String()
}

// write puts first before the node's own line, and rest before each line below it.
func (n planNode) write(text *strings.Builder, first, rest string) {
	text.WriteString(first)
	text.WriteString(n.line)
	text.WriteByte('\n')
	beside := rest + "   "
	if len(n.children) > 0 {
		beside = rest + ":  "
	}
	for _, line := range n.details {
		text.WriteString(beside + line + "\n")
	}
	writePlanNodes(text, n.inner, beside)
	writePlanNodes(text, n.children, rest)
}

func writePlanNodes(text *strings.Builder, nodes []planNode, indent string) {
	for i, node := range nodes {
		if i == len(nodes)-1 {
			node.write(text, indent+"+- ", indent+"   ")
		} else {
			node.write(text, indent+":- ", indent+":  ")
		}
	}
}

// Tree writes any tree as plans are written. describe gives a node's line and its children.
func Tree[T any](root T, describe func(T) (line string, children []T)) string {
	var convert func(T) planNode
	convert = func(item T) planNode {
		line, children := describe(item)
		node := planNode{line: line}
		for _, child := range children {
			node.children = append(node.children, convert(child))
		}
		return node
	}
	return convert(root).String()
}

// maxPlanFields is Spark's default for spark.sql.debug.maxToStringFields.
const maxPlanFields = 25

// abridged joins items, leaving out those past Spark's limit.
func abridged(items []string, separator string) string {
	if shown := maxPlanFields - 1; len(items) > maxPlanFields {
		items = append(items[:shown:shown], fmt.Sprintf("... %d more fields", len(items)-shown))
	}
	return strings.Join(items, separator)
}

func bracketed(items []string) string { return "[" + abridged(items, ", ") + "]" }

// operatorLine writes an operator's name, and those of its arguments that are not empty.
func operatorLine(name string, arguments ...any) string {
	var texts []string
	for _, argument := range arguments {
		if text := fmt.Sprint(argument); text != "" && text != "[]" {
			texts = append(texts, text)
		}
	}
	return strings.TrimSuffix(name+" "+strings.Join(texts, ", "), " ")
}

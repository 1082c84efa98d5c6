package eval

import (
	"fmt"
	"strings"

	"gospark/plans/expr"
)

// lister numbers the results of kernels as it lists them.
type lister struct {
	lines []string
	names map[*node]string
	count int
}

// listing shows the kernels under roots, and for a filter where it drops rows.
func listing(roots []*node, filters bool) []string {
	l := lister{names: map[*node]string{}}
	for _, root := range roots {
		if root == nil {
			continue
		}
		if name := l.name(root); filters {
			l.lines = append(l.lines, "keep rows where "+name)
		}
	}
	return l.lines
}

func (l *lister) name(n *node) string {
	if name, ok := l.names[n]; ok {
		return name
	}
	args := make([]string, len(n.args))
	for i, arg := range n.args {
		args[i] = l.name(arg)
	}
	if _, ok := n.source.(*expr.Lambda); ok {
		return "lambda " + args[0]
	}
	if parameter, ok := n.source.(*expr.LambdaVariable); ok {
		return parameter.Name
	}
	if n.name == "" {
		return expr.SQL(n.source)
	}
	l.count++
	l.names[n] = fmt.Sprint("v", l.count)
	line := fmt.Sprintf("%s = %s(%s): %s", l.names[n], n.name, strings.Join(args, ", "), n.source.Type().SimpleString())
	if _, isIn := n.source.(*expr.In); isIn || n.within != nil {
		line += " -- " + strings.Trim(expr.Quote(n.source), `"`)
	}
	l.lines = append(l.lines, line)
	return l.names[n]
}

package parser

import (
	"strings"
	"unicode/utf8"

	"gospark/plans/expr"
	"gospark/plans/logical"
	"gospark/plans/sqlerr"
)

// ColumnName splits the name in Col(text) at the dots outside backticks. Any other character is part of a name.
func ColumnName(text string) ([]string, error) {
	var parts []string
	for rest := text; ; rest = rest[1:] {
		length := strings.IndexAny(rest+".", ".`")
		part := rest[:length]
		if strings.HasPrefix(rest, "`") {
			if length = quotedLength(rest); length > 0 {
				part = unquoteName(rest[:length])
			}
		}
		parts, rest = append(parts, part), rest[length:]
		if length == 0 && text != "" || rest != "" && rest[0] != '.' {
			return nil, sqlerr.New("INVALID_ATTRIBUTE_NAME_SYNTAX", "Syntax error in the attribute name: %s. "+
				"Check that backticks appear in pairs, and that each quoted string is a complete name part.", text)
		}
		if rest == "" {
			return parts, nil
		}
	}
}

// Column gives what Col(text) means: a Star for "*" and "t.*", and else an UnresolvedAttribute.
// frame is the DataFrame that the column must come from, or nil.
func Column(text string, frame *logical.Frame) (expr.Expr, error) {
	column := &expr.UnresolvedAttribute{}
	if frame != nil {
		column.Frame, column.Origin = frame.ID, frame
	}
	if text == "*" {
		return &expr.Star{Frame: column.Frame}, nil
	}
	target, isStar := strings.CutSuffix(text, ".*")
	parts, err := ColumnName(target)
	if err != nil {
		return nil, err
	}
	if isStar {
		return &expr.Star{Target: parts}, nil
	}
	column.Parts = parts
	return column, nil
}

func unquoteName(quoted string) string { return strings.ReplaceAll(quoted[1:len(quoted)-1], "``", "`") }

func (p *parser) name() string {
	if !p.peek().isName() {
		p.unexpected("expected a name")
	}
	t := p.advance()
	text := p.source(t)
	if t.kind == quotedNameToken {
		return unquoteName(text)
	}
	if utf8.RuneCountInString(text) != len(text) {
		p.invalidName(t, text)
	}
	return text
}

// definedName is a name where a hyphen cannot be a minus sign.
func (p *parser) definedName() string {
	start := p.peek()
	name := p.name()
	if p.at("-") && p.ahead(1).kind == wordToken {
		p.invalidName(start, name+"-"+p.source(p.ahead(1)))
	}
	return name
}

func (p *parser) invalidName(at token, name string) {
	p.fail(at, "INVALID_IDENTIFIER", "The unquoted identifier %s is invalid and must be back quoted as: `%s`.", name, name)
}

func (p *parser) qualifiedName() []string {
	parts := []string{p.definedName()}
	for p.accept(".") {
		parts = append(parts, p.definedName())
	}
	return parts
}

// atAlias reports whether the next token is an alias without AS, rather than the start of what follows.
func (p *parser) atAlias() bool {
	t, after := p.peek(), p.ahead(1)
	switch t.key {
	case "EXCEPT", "INTERSECT", "JOIN", "LATERAL", "MINUS", "ON", "UNION", "USING", "FROM", "SELECT":
		return false
	case "ANTI", "CROSS", "FULL", "INNER", "LEFT", "NATURAL", "RIGHT", "SEMI":
		return after.is(",", "FROM")
	case "WHERE", "HAVING", "LIMIT", "OFFSET", "WINDOW", "FOR", "PIVOT", "UNPIVOT", "TABLESAMPLE", "QUALIFY":
		return after.kind == endToken || after.is(",", ")", ";", "FROM")
	case "GROUP", "ORDER", "SORT", "CLUSTER", "DISTRIBUTE":
		return after.key != "BY"
	}
	return t.isName()
}

package main

import (
	"bytes"
	"crypto/hkdf"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"encoding/json"
	"encoding/json/jsontext"
	"encoding/xml"
	"fmt"
	html "html/template"
	"os"
	"strings"
	"text/template"
	"time"
)

type Level int

func (l Level) MarshalText() ([]byte, error) { return []byte(strings.Repeat("*", int(l))), nil }
func (l *Level) UnmarshalText(text []byte) error {
	*l = Level(len(text))
	return nil
}

type Audit struct {
	Created time.Time `json:"created,omitzero"`
	secret  string
}

type Section struct {
	Audit
	Title    string          `json:"title" xml:"title,attr"`
	Levels   map[Level]Level `json:",omitempty" xml:"-"`
	Children []Section       `json:"children,omitempty"`
	Raw      json.RawMessage `json:"raw,omitempty" xml:"-"`
}

func (s Section) Count() (total int) {
	for _, child := range s.Children {
		total += child.Count()
	}
	return total + 1
}

func (s *Section) Prefixed(prefix string, more ...int) (string, error) {
	return fmt.Sprint(prefix, s.Title, more), nil
}

type Shape interface{ Area() float64 }
type Square struct{ Side float64 }

func (s Square) Area() float64 { return s.Side * s.Side }

func main() {
	root := Section{Audit{secret: "s"}, "a<b", map[Level]Level{1: 2}, []Section{{Title: "leaf", Raw: []byte(`[1]`)}}, nil}
	text, err := json.Marshal(root)
	fmt.Println(string(text), err)
	var back Section
	fmt.Println(json.Unmarshal(text, &back), back.Levels, back.Count())
	fmt.Println(json.Unmarshal([]byte(`{"children":[{"title":1}]}`), &back))
	text, err = xml.Marshal(root)
	fmt.Println(string(text), err)

	var wire bytes.Buffer
	gob.Register(Square{})
	var shapes []Shape
	fmt.Println(gob.NewEncoder(&wire).Encode([]Shape{Square{3}}), gob.NewDecoder(&wire).Decode(&shapes), shapes[0].Area())
	binary.Write(&wire, binary.BigEndian, struct {
		A uint16
		_ byte
		B [2]int8
	}{A: 258, B: [2]int8{-1, 1}})
	fmt.Println(wire.Bytes())

	fmt.Println(hkdf.Key(sha256.New, text, nil, "info", 4))
	fmt.Println(pbkdf2.Key(sha256.New, "password", text, 2, 4))
	fmt.Println(jsontext.AppendQuote(nil, "\n"))
	fmt.Println(jsontext.AppendFormat(nil, "[ 1 ]", jsontext.Multiline(true)))

	functions := template.FuncMap{"shout": func(s Section, n int) string { return s.Title + strings.Repeat("!", n) }}
	page := `{{.Count}} {{.Prefixed "> " 1 2}} {{range .Children}}{{shout . 2}}{{end}}` + "\n"
	fmt.Println(template.Must(template.New("").Funcs(functions).Parse(page)).Execute(os.Stdout, &root))
	fmt.Println(html.Must(html.New("").Funcs(functions).Parse(page)).Execute(os.Stdout, &root))
	fmt.Println(template.Must(template.New("t").Parse("{{.secret}}")).Execute(os.Stdout, root))
}

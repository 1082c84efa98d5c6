package link

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"gospark/interp/internal/gotypes"
)

// numberLocalTypes counts a function's type declarations, as the compiler does for their names.
func (l *Linker) numberLocalTypes(decl *ast.FuncDecl) {
	for node := range ast.Preorder(decl) {
		if spec, ok := node.(*ast.TypeSpec); ok && !spec.Assign.IsValid() {
			l.Types.NumberLocal(spec.Name.Pos())
		}
	}
}

// nameLocalTypes finds the copies of decl's local types that go/ssa made for
// an instance. The instance's type arguments are part of their names.
func (l *Linker) nameLocalTypes(instance *ssa.Function, decl *ast.FuncDecl, arguments []types.Type) {
	seen := map[*types.TypeName]bool{}
	var visit func(...types.Type)
	visit = func(found ...types.Type) {
		for _, t := range found {
			for _, named := range gotypes.Mentions(t) {
				if name := named.Obj(); !seen[name] && decl.Pos() < name.Pos() && name.Pos() < decl.End() {
					seen[name] = true
					l.Types.SetEnclosingArguments(name, arguments)
					visit(named.Underlying())
				}
			}
		}
	}
	for functions := []*ssa.Function{instance}; len(functions) > 0; functions = append(functions[1:], functions[0].AnonFuncs...) {
		for _, block := range functions[0].Blocks {
			for _, instruction := range block.Instrs {
				if value, ok := instruction.(ssa.Value); ok {
					visit(value.Type())
				}
				for _, operand := range instruction.Operands(nil) {
					if callee, ok := (*operand).(*ssa.Function); ok {
						visit(callee.TypeArgs()...)
					} else if *operand != nil {
						visit((*operand).Type())
					}
				}
			}
		}
	}
}

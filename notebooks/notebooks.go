// Package notebooks holds the tour and the lessons, so that an installed binary has them too.
// It imports nothing of ours.
package notebooks

import "embed"

// Files has the notebooks, and for lesson N the cell scripts checks/N.gos and solutions/N.gos.
//
//go:embed *.ipynb checks/*.gos solutions/*.gos
var Files embed.FS

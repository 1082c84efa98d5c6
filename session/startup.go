package session

import (
	"runtime"
	"runtime/debug"
)

// startingGCPercent puts the first collection at 16 MB of heap, past all that starting and a first small cell allocate.
const startingGCPercent = 400

// delayFirstCollection spares a new session collections that would free almost nothing. GOGC, or a cell's own setting, wins.
func delayFirstCollection() {
	const usual = 100
	swap := func(from, to int) {
		if was := debug.SetGCPercent(to); was != from {
			debug.SetGCPercent(was)
		}
	}
	swap(usual, startingGCPercent)
	runtime.AddCleanup(new(*int), func(struct{}) { swap(startingGCPercent, usual) }, struct{}{})
}

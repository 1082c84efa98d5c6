package simd

// Join copies values end to end into out, which is as long as they are together. They may lie anywhere in memory.
func Join(out []byte, values []string) {
	for len(values) > 0 {
		count, size := fastJoin(out, values)
		if out, values = out[size:], values[count:]; len(values) > 0 {
			out, values = out[copy(out, values[0]):], values[1:]
		}
	}
}

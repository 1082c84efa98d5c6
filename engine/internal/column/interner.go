package column

// Interner maps a column's strings to numbers, asking once for each entry of a
// dictionary that its batches share.
type Interner struct {
	baseID uint64
	known  []int64
	// asked is 1 for each of the count entries that are known.
	asked []uint8
	count int
	// complete is set when every entry is known.
	complete bool
}

// smallDictionary is a size at which asking for unused entries costs nothing.
const smallDictionary = 256

// IDs returns the number of each row, and 0 for a null. It may ask about values that no row has.
func (in *Interner) IDs(v *Vector, number Numbering, s *Scratch) []int64 {
	shared := v.Base != nil && (v.Base.ID != 0 || v.Base.Len <= v.Len)
	if !shared && v.Valid == nil {
		return number(v.Strings(s), s)
	}
	ids := Alloc[int64](s, v.Len)
	if !shared {
		clear(ids)
		present := v.Valid.Selection(v.Len, s)
		setAt(ids, number(v.Take(present, s).Strings(s), s), present)
		return ids
	}
	in.learn(v, number, s)
	if v.Width == 1 {
		for row, code := range Raw[int8](v) {
			ids[row] = in.known[code]
		}
	} else {
		gather(ids, in.known, v.Codes(s))
	}
	ZeroNulls(ids, v.Valid)
	return ids
}

func (in *Interner) learn(v *Vector, number Numbering, s *Scratch) {
	base := v.Base
	if base.ID == 0 || base.ID != in.baseID {
		in.baseID, in.complete, in.count = base.ID, false, 0
		in.known = append(in.known[:0], make([]int64, base.Len)...)
		in.asked = append(in.asked[:0], make([]uint8, base.Len)...)
	}
	if in.complete {
		return
	}
	// Once rows have asked for a third of the entries, the rest are cheaper to learn in order.
	if in.complete = base.Len <= smallDictionary || in.count > base.Len/3; !in.complete {
		in.ask(base, v.Codes(s), number, s)
		return
	}
	working := s
	if base.Len > BatchRows {
		working = new(Scratch)
	}
	for from := 0; from < base.Len; from += BatchRows {
		if working != s {
			working.Reset()
		}
		in.ask(base, working.Sequence(from, min(from+BatchRows, base.Len)), number, working)
	}
}

func (in *Interner) ask(base *Vector, codes []int32, number Numbering, s *Scratch) {
	unknown, count := Alloc[int32](s, len(codes)), 0
	for _, code := range codes {
		unknown[count] = code
		count += 1 - int(in.asked[code])
		in.asked[code] = 1
	}
	values := base.Take(unknown[:count], s).Strings(s)
	if in.count += count; base.Len > largeDictionary {
		Prefetch(values, s)
	}
	setAt(in.known, number(values, s), unknown[:count])
}

func setAt(to, from []int64, rows []int32) {
	for i, row := range rows {
		to[row] = from[i]
	}
}

package spill

import (
	"cmp"
	"slices"
	"sync"

	"gospark/engine/internal/column"
	"gospark/engine/internal/memory"
)

// A spool of more than fewLanes gathers up to these rows or bytes before it deals them, so that each lane gets longer pieces.
const (
	fewLanes      = 16
	gatheredRows  = 1 << 16
	gatheredBytes = 4 << 20
)

// Spool keeps batches in order, in pages of memory that go to disk when others need the room. Its rows
// may be dealt into lanes, which are read apart. One goroutine fills it, and after Seal any number may read it.
type Spool struct {
	SpoolConfig
	// Rows counts the rows of each lane, and Bytes is the size that they all had in memory.
	Rows  []int
	Bytes int64

	pages   []*page
	filling *page
	store   *column.Store
	scratch *column.Scratch
	// gathered waits to be dealt by place.
	gathered column.Buffer
	place    Placer
	// saving is held by an eviction, for its use of file.
	saving sync.Mutex
	file   *memory.File
}

// SpoolConfig describes a Spool.
type SpoolConfig struct {
	Pool     *memory.Pool
	Priority memory.Priority
	// PageBytes is about how much leaves memory at once, and the most that cannot.
	PageBytes int64
	// OnDisk sends every page there as soon as it is full.
	OnDisk bool
}

type page struct {
	arena    *memory.Arena
	resident *memory.Resident
	// blocks may be read under a pin, and saved once a pin has failed.
	blocks []block
	saved  Run
}

// Placer returns the lane of each row of a batch without a selection.
type Placer func(b *column.Batch, s *column.Scratch) []int32

// NewSpool returns an empty spool, which the caller must close.
func NewSpool(config SpoolConfig, lanes int) *Spool {
	return &Spool{SpoolConfig: config, Rows: make([]int, lanes), file: config.Pool.NewFile(), gathered: column.Buffer{Arena: config.Pool.NewArena()}}
}

// Append copies the selected rows of b into a spool of one lane.
func (sp *Spool) Append(b *column.Batch) error { return sp.Deal(b, nil) }

// Deal copies the selected rows of b, each into its lane.
func (sp *Spool) Deal(b *column.Batch, place Placer) error {
	if len(sp.Rows) > fewLanes {
		sp.place = place
		if sp.gathered.Add(b); sp.gathered.Rows < gatheredRows && sp.gathered.Arena.Size() < min(sp.PageBytes, gatheredBytes) {
			return nil
		}
		return sp.dealGathered()
	}
	return sp.keep(b, place, nil)
}

func (sp *Spool) dealGathered() error {
	if sp.gathered.Rows == 0 {
		return nil
	}
	working := sp.Pool.NewArena()
	defer working.Free()
	return sp.keep(sp.gathered.Drain(working, typesOf(sp.gathered.Kept[0])), sp.place, working)
}

// keep copies the rows of b in the order of their lanes, so that a reader's lie together.
func (sp *Spool) keep(b *column.Batch, place Placer, working *memory.Arena) error {
	if sp.open(); sp.store == nil {
		sp.store = column.NewStore(sp.filling.arena)
	}
	if len(sp.Rows) == 1 {
		return sp.add(block{batch: sp.store.Keep(b)})
	}
	sp.scratch.Reset()
	b = b.Compact(sp.scratch)
	rows, starts := listByLane(place(b, sp.scratch), len(sp.Rows), working, sp.scratch)
	kept := sp.store.Keep(&column.Batch{Columns: b.Columns, Rows: b.Rows, Sel: rows})
	return sp.add(block{batch: kept, starts: memory.Clone(sp.filling.arena, starts)})
}

// Build adds to a spool of one lane the batches that build makes in the arena. They may share memory.
func (sp *Spool) Build(build func(*memory.Arena) []*column.Batch) error {
	sp.open()
	var blocks []block
	for _, b := range build(sp.filling.arena) {
		blocks = append(blocks, block{batch: b})
	}
	return sp.add(blocks...)
}

func (sp *Spool) open() {
	if sp.scratch == nil {
		sp.scratch = new(column.Scratch)
	}
	switch {
	case sp.filling != nil:
	case sp.Priority == memory.Cached:
		sp.filling = &page{arena: sp.Pool.NewPackedArena()}
	default:
		sp.filling = &page{arena: sp.Pool.NewArena()}
	}
}

func (sp *Spool) add(blocks ...block) error {
	for _, b := range blocks {
		b.count(sp.Rows)
		sp.filling.blocks, sp.Bytes = append(sp.filling.blocks, b), sp.Bytes+b.batch.ByteSize()
	}
	// Headers are on the Go heap, and with tiny batches they are most of a page.
	const headerBytes = 256
	if sp.filling.arena.Size()+int64(len(sp.filling.blocks)*(1+len(blocks[0].batch.Columns))*headerBytes) < sp.PageBytes {
		return nil
	}
	return sp.Seal()
}

// Seal lets the rows so far be read, and be evicted. More may be added while no one reads.
func (sp *Spool) Seal() error {
	if err := sp.dealGathered(); err != nil {
		return err
	}
	p := sp.filling
	if sp.filling, sp.store, sp.scratch = nil, nil, nil; p == nil {
		return nil
	}
	sp.pages = append(sp.pages, p)
	p.resident = sp.Pool.Admit(p.arena.Size(), sp.Priority, func() error { return sp.save(p) }, func() {
		p.arena.Free()
		p.blocks = nil
	})
	if p.resident.Unpin(); sp.OnDisk {
		return p.resident.Evict()
	}
	return nil
}

// save writes a page lane by lane, so that a reader takes only its own.
func (sp *Spool) save(p *page) (err error) {
	sp.saving.Lock()
	defer sp.saving.Unlock()
	w, before := newWriter(sp.Pool, sp.file), sp.file.Size()
	defer func() {
		if err != nil {
			sp.file.Truncate(before)
		}
	}()
	var s column.Scratch
	for lane := range max(1, len(p.blocks[0].starts)-1) {
		w.lane = int32(lane)
		for _, b := range p.blocks {
			if part := b.lane(lane, &s); part != nil {
				if err := w.Write(part); err != nil {
					return err
				}
			}
		}
		if err := w.endSegment(); err != nil {
			return err
		}
	}
	p.saved, err = w.Finish()
	return err
}

// Read hands emit the rows of a lane in order, in batches of any size that are valid until it returns.
func (sp *Spool) Read(lane int, emit func(*column.Batch) error) error {
	if sp.Rows[lane] == 0 {
		return nil
	}
	r := newReader(sp.Pool)
	defer r.close()
	for _, p := range sp.pages {
		if err := p.read(lane, r, emit); err != nil {
			return err
		}
	}
	return nil
}

func (p *page) read(lane int, r *reader, emit func(*column.Batch) error) error {
	if !p.resident.Pin() {
		return p.readSaved(lane, r, emit)
	}
	defer p.resident.Unpin()
	for _, b := range p.blocks {
		if part := b.lane(lane, r.scratch); part != nil {
			if err := emit(part); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *page) readSaved(lane int, r *reader, emit func(*column.Batch) error) error {
	segments := p.saved.segments
	at, _ := slices.BinarySearchFunc(segments, int32(lane), func(s segment, lane int32) int { return cmp.Compare(s.lane, lane) })
	for ; at < len(segments) && int(segments[at].lane) == lane; at++ {
		b, err := r.read(p.saved, segments[at])
		if err == nil {
			err = emit(b)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Load returns the batches of a spool of one lane, valid until release. Those that are on disk are copied into arena.
func (sp *Spool) Load(arena *memory.Arena) (batches []*column.Batch, release func(), err error) {
	inMemory, release := sp.pin()
	defer func() {
		if batches == nil {
			release()
			release = func() {}
		}
	}()
	r, store := newReader(sp.Pool), column.NewStore(arena)
	defer r.close()
	var loaded []*column.Batch
	for i, p := range sp.pages {
		if inMemory[i] {
			for _, b := range p.blocks {
				loaded = append(loaded, b.batch)
			}
		} else if err := p.readSaved(0, r, func(b *column.Batch) error { loaded = append(loaded, store.Keep(b)); return nil }); err != nil {
			return nil, release, err
		}
	}
	return loaded, release, nil
}

func (sp *Spool) pin() (inMemory []bool, release func()) {
	inMemory = make([]bool, len(sp.pages))
	for i, p := range sp.pages {
		inMemory[i] = p.resident.Pin()
	}
	return inMemory, func() {
		for i, pinned := range inMemory {
			if pinned {
				sp.pages[i].resident.Unpin()
			}
		}
	}
}

// Pin keeps the pages that are in memory there, until release.
func (sp *Spool) Pin() (release func()) {
	_, release = sp.pin()
	return release
}

// Redeal deals the rows of a spool of one lane into several. It copies them only if they are on disk, or the lanes are many.
func (sp *Spool) Redeal(lanes int, place Placer, interrupted func() error) error {
	old, bytes := sp.pages, sp.Bytes
	defer func() { sp.pages, sp.Bytes = append(sp.pages, old...), bytes }()
	sp.pages, sp.Rows = nil, make([]int, lanes)
	r := newReader(sp.Pool)
	defer r.close()
	for ; len(old) > 0; old = old[1:] {
		if err := cmp.Or(interrupted(), sp.redeal(old[0], r, place)); err != nil {
			return err
		}
	}
	return sp.Seal()
}

func (sp *Spool) redeal(p *page, r *reader, place Placer) error {
	if !p.resident.Pin() {
		return p.readSaved(0, r, func(b *column.Batch) error { return sp.Deal(b, place) })
	}
	defer p.resident.Unpin()
	if len(sp.Rows) > fewLanes {
		for _, b := range p.blocks {
			if err := sp.Deal(b.batch, place); err != nil {
				return err
			}
		}
		p.resident.Drop()
		return nil
	}
	if err := sp.Seal(); err != nil {
		return err
	}
	dealt := make([]block, len(p.blocks))
	var s column.Scratch
	for i, b := range p.blocks {
		s.Reset()
		rows, starts := listByLane(place(b.batch, &s), len(sp.Rows), nil, &s)
		dealt[i] = block{b.batch, memory.Clone(p.arena, rows), memory.Clone(p.arena, starts)}
		dealt[i].count(sp.Rows)
	}
	p.blocks, sp.pages = dealt, append(sp.pages, p)
	return nil
}

// Size returns the bytes that the sealed rows take in memory and on disk.
func (sp *Spool) Size() (inMemory, onDisk int64) {
	for _, p := range sp.pages {
		inMemory += p.arena.Size()
	}
	return inMemory, sp.file.Size()
}

// Close frees the rows. It may be called again, and on nil.
func (sp *Spool) Close() {
	if sp == nil {
		return
	}
	for _, p := range sp.pages {
		p.resident.Drop()
	}
	if sp.filling != nil {
		sp.filling.arena.Free()
	}
	sp.gathered.Arena.Free()
	sp.file.Close()
}

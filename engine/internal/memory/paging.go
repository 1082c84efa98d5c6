package memory

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"gospark/plans/sqlerr"
)

const (
	// Once paged blocks take more than residentPages bytes, they are pushed out of the process at each pagingInterval.
	residentPages  = 16 << 20
	pagingInterval = 4 * time.Millisecond
)

// pager holds blocks that are pages of temporary files. They take what has to be addressable all
// at once and does not fit, such as one huge partition of a window. The system reads pages back as they are touched.
type pager struct {
	pagedBytes atomic.Int64
	pagesMu    sync.Mutex
	pages      map[*byte][]byte
	pushing    bool
}

func (p *Pool) page(size int) ([]byte, error) {
	d, f := &p.disk, p.NewFile()
	defer f.Close()
	// Writing claims the space now. A full disk found by a store to the mapping would be a fault instead of an error.
	zeros := make([]byte, smallestBlock)
	for left := size; left > 0; left -= len(zeros) {
		if err := context.Cause(p.ctx); err != nil {
			return nil, err
		}
		if _, err := f.Append(zeros[:min(left, len(zeros))]); err != nil {
			return nil, err
		}
	}
	block, err := unix.Mmap(int(f.file.Fd()), 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, f.failure(err)
	}
	p.countOnDisk(int64(size))
	d.pagesMu.Lock()
	defer d.pagesMu.Unlock()
	if d.pages == nil {
		d.pages = map[*byte][]byte{}
	}
	d.pages[&block[0]] = block
	if d.pagedBytes.Add(int64(size)) > residentPages && !d.pushing {
		d.pushing = true
		go d.keepPushingOut()
	}
	return block, nil
}

// unpage frees a block if it came from page.
func (p *Pool) unpage(block []byte) bool {
	d := &p.disk
	if d.pagedBytes.Load() == 0 {
		return false
	}
	d.pagesMu.Lock()
	defer d.pagesMu.Unlock()
	if d.pages[&block[0]] == nil {
		return false
	}
	delete(d.pages, &block[0])
	d.pagedBytes.Add(-int64(len(block)))
	p.countOnDisk(-int64(len(block)))
	if err := unix.Munmap(block); err != nil {
		panic(sqlerr.Internal("Freeing a temporary file's pages: %w.", err))
	}
	return true
}

func (p *pager) keepPushingOut() {
	for p.pushOut() {
		time.Sleep(pagingInterval)
	}
}

func (p *pager) pushOut() (again bool) {
	p.pagesMu.Lock()
	defer p.pagesMu.Unlock()
	for _, block := range p.pages {
		// A shared mapping keeps its content in the file. This is only advice.
		_ = unix.Madvise(block, unix.MADV_DONTNEED)
	}
	p.pushing = p.pagedBytes.Load() > residentPages
	return p.pushing
}

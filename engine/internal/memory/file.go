package memory

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"gospark/plans/sqlerr"
)

// filePrefix starts the name that a temporary file has for a moment.
const filePrefix = "gospark-spill-"

// disk makes a pool's temporary files.
type disk struct {
	// held is the size of the files that there are, and unreported what was written since TakeSpilled.
	held, unreported, capacity atomic.Int64
	pager

	mu          sync.Mutex
	directories []string
	limit       int64
	made        int
}

// SetDisk says where later files go, to each directory in turn, and removes what a killed process left there.
// Files may take limit bytes together or, if that is zero, nine tenths of the space that is free.
func (p *Pool) SetDisk(directories []string, limit int64) {
	if len(directories) == 0 {
		directories = []string{DefaultDirectory()}
	}
	p.disk.mu.Lock()
	defer p.disk.mu.Unlock()
	p.disk.directories, p.disk.limit = directories, limit
	p.disk.capacity.Store(limit)
	go sweep(directories)
}

// sweep can take a live process's file too, which needs no name once it is open.
func sweep(directories []string) {
	for _, directory := range directories {
		entries, _ := os.ReadDir(directory)
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), filePrefix) && entry.Type().IsRegular() {
				_ = os.Remove(filepath.Join(directory, entry.Name()))
			}
		}
	}
}

func (d *disk) create() (*os.File, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.directories == nil {
		d.directories = []string{DefaultDirectory()}
	}
	d.made++
	directory := d.directories[d.made%len(d.directories)]
	if err := os.MkdirAll(directory, 0o700); err != nil {
		return nil, diskError(directory, err)
	}
	file, err := os.CreateTemp(directory, filePrefix)
	if err != nil {
		return nil, diskError(directory, err)
	}
	// Another process's sweep may have been first.
	_ = os.Remove(file.Name())
	d.capacity.Store(cmp.Or(d.limit, (d.held.Load()+d.freeSpace())/10*9))
	return file, nil
}

func (d *disk) freeSpace() (bytes int64) {
	counted := map[unix.Fsid]bool{}
	for _, directory := range d.directories {
		var system unix.Statfs_t
		if unix.Statfs(directory, &system) == nil && !counted[system.Fsid] {
			counted[system.Fsid] = true
			bytes += int64(system.Bavail * uint64(system.Bsize))
		}
	}
	return bytes
}

func diskError(directory string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return sqlerr.New("SPILL_FAILED", "What does not fit in memory could not be kept in %s: %w. "+
		"Make room there, set spark.local.dir to another folder, or raise spark.memory.offHeap.size.", directory, err)
}

// DiskUsage returns the size of the temporary files that were made through p.
func (p *Pool) DiskUsage() int64 { return p.onDisk.Load() }

// Spilled returns the bytes that were ever written to those files.
func (p *Pool) Spilled() int64 { return p.spilled.Load() }

// TakeSpilled returns the bytes that were written to any temporary file since it was last called.
func (p *Pool) TakeSpilled() int64 { return p.disk.unreported.Swap(0) }

func (p *Pool) countOnDisk(bytes int64) {
	p.disk.held.Add(bytes)
	for account := p; account != nil; account = account.parent {
		account.onDisk.Add(bytes)
	}
}

// File is a temporary file that is written at its end. It has no name, so that no one else can open it and
// it ends with the process, however that ends. It is safe for concurrent use.
type File struct {
	pool *Pool
	mu   sync.Mutex
	// file is opened by the first write, so that a File that takes nothing costs nothing.
	file *os.File
	size int64
}

// NewFile returns an empty file, which the caller must close.
func (p *Pool) NewFile() *File { return &File{pool: p} }

// Append writes data at the end, and returns where it starts.
func (f *File) Append(data []byte) (offset int64, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	d, size := &f.pool.disk, int64(len(data))
	if f.file == nil {
		if f.file, err = d.create(); err != nil {
			return 0, err
		}
	}
	if capacity := d.capacity.Load(); capacity > 0 && d.held.Load()+size > capacity {
		return 0, f.failure(fmt.Errorf("the disk is full at the %d MB of gospark.local.maxSize", capacity>>20))
	}
	if _, err := f.file.WriteAt(data, f.size); err != nil {
		return 0, f.failure(err)
	}
	f.pool.countOnDisk(size)
	d.unreported.Add(size)
	for account := f.pool; account != nil; account = account.parent {
		account.spilled.Add(size)
	}
	f.size += size
	return f.size - size, nil
}

func (f *File) failure(err error) error { return diskError(filepath.Dir(f.file.Name()), err) }

// Read fills data from an offset that Append gave.
func (f *File) Read(data []byte, offset int64) error {
	f.mu.Lock()
	file := f.file
	f.mu.Unlock()
	if _, err := file.ReadAt(data, offset); err != nil {
		return sqlerr.New("SPILL_FAILED", "A temporary file could not be read back: %w.", err)
	}
	return nil
}

// Size returns the bytes that were appended.
func (f *File) Size() int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.size
}

// Truncate gives back the space past an earlier Size.
func (f *File) Truncate(size int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	// Whatever fails here leaves only bytes that nothing will read.
	if size > 0 {
		_ = f.file.Truncate(size)
	} else if f.file != nil {
		_ = f.file.Close()
		f.file = nil
	}
	f.pool.countOnDisk(size - f.size)
	f.size = size
}

// Close gives all the space back. It may be called again.
func (f *File) Close() { f.Truncate(0) }

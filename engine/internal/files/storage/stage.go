package storage

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

const (
	// stagePrefix starts the name of a folder of unfinished output. Readers pass over such names.
	stagePrefix = ".gospark-writing-"
	successMark = "_SUCCESS"
	mostSyncing = 16
	lockRetry   = 5 * time.Millisecond
)

// localStage is a hidden folder beside the target, or inside one that is appended to.
// Its writer holds a lock on it, so a stage that can be locked is a dead writer's.
type localStage struct {
	id, folder, target string
	mode               Mode
	held               *os.File
	created, kept      atomic.Int64
	// syncing waits for the disk on behalf of the tasks, which go on to their next files.
	syncing errgroup.Group
}

// Stage implements System.
func (Local) Stage(ctx context.Context, path string, mode Mode) (Stage, error) {
	target, existing, err := inspectTarget(path, mode)
	if err != nil {
		return nil, err
	}
	parent := filepath.Dir(target)
	if mode == Append && existing != nil {
		parent = target
	}
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return nil, err
	}
	guard, err := lock(ctx, parent)
	if err != nil {
		return nil, err
	}
	defer guard.Close()
	removeDeadStages(parent)
	s := &localStage{id: newID(), target: target, mode: mode}
	s.syncing.SetLimit(mostSyncing)
	s.folder = filepath.Join(parent, stagePrefix+s.id)
	if err := os.Mkdir(s.folder, 0o777); err != nil {
		return nil, err
	}
	if s.held, err = lock(ctx, s.folder); err == nil && existing != nil && existing.IsDir() {
		// New data is no more widely readable than the old.
		err = os.Chmod(s.folder, existing.Mode()|0o700)
	}
	if err != nil {
		s.Discard()
		return nil, err
	}
	return s, nil
}

func newID() string {
	var b [16]byte
	rand.Read(b[:])
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// lock waits for the advisory lock of a folder, on file systems that have locks. Closing the file releases it.
func lock(ctx context.Context, folder string) (*os.File, error) {
	file, err := os.Open(folder)
	for err == nil && errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
		select {
		case <-ctx.Done():
			file.Close()
			return nil, ctx.Err()
		case <-time.After(lockRetry):
		}
	}
	return file, err
}

func removeDeadStages(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), stagePrefix) {
			continue
		}
		if stage, err := os.Open(filepath.Join(parent, entry.Name())); err == nil {
			if unix.Flock(int(stage.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil {
				os.RemoveAll(stage.Name())
			}
			stage.Close()
		}
	}
}

func (s *localStage) ID() string    { return s.id }
func (s *localStage) IsEmpty() bool { return s.kept.Load() == 0 }

func (s *localStage) Discard() {
	// What failed to reach the disk is not wanted.
	_ = s.syncing.Wait()
	os.RemoveAll(s.folder)
	s.held.Close()
}

func (s *localStage) Remove(names []string) {
	for _, name := range names {
		if os.Remove(filepath.Join(s.folder, name)) == nil {
			s.kept.Add(-1)
		}
	}
}

func (s *localStage) Create() (Output, error) {
	file, err := os.Create(filepath.Join(s.folder, fmt.Sprint(".open-", s.created.Add(1))))
	if err != nil {
		return nil, err
	}
	return &localOutput{file, s}, nil
}

type localOutput struct {
	*os.File
	stage *localStage
}

func (o *localOutput) Keep(name string) error {
	path := filepath.Join(o.stage.folder, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := os.Rename(o.Name(), path); err != nil {
		return err
	}
	o.stage.kept.Add(1)
	o.stage.syncing.Go(func() error { return cmp.Or(o.Sync(), o.Close()) })
	return nil
}

func (o *localOutput) Abandon() {
	o.Close()
	os.Remove(o.Name())
}

func (s *localStage) Commit(ctx context.Context) error {
	if err := s.syncing.Wait(); err != nil {
		return err
	}
	// Writers of one target take turns, so that none builds on files which another is replacing.
	guard, err := lock(ctx, filepath.Dir(s.target))
	if err != nil {
		return err
	}
	defer guard.Close()
	_, existing, err := inspectTarget(s.target, s.mode)
	if err == nil && existing != nil && s.mode == ReplaceFolders {
		err = adopt(s.target, s.folder)
	}
	if err != nil {
		return err
	}
	// An adopted mark is the old file itself, which must not be written to.
	os.Remove(filepath.Join(s.folder, successMark))
	if err := cmp.Or(os.WriteFile(filepath.Join(s.folder, successMark), nil, 0o666), syncFolders(s.folder), ctx.Err()); err != nil {
		return err
	}
	switch {
	case existing == nil:
		err = os.Rename(s.folder, s.target)
	case s.mode == Append:
		err = merge(s.folder, s.target)
	default:
		err = replace(s.folder, s.target)
	}
	if err == nil {
		// The write has happened, whatever this says.
		_ = guard.Sync()
	}
	return err
}

// syncFolders makes the names under root durable.
func syncFolders(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return syncFolder(path)
	})
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := folder.Sync(); !errors.Is(err, unix.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

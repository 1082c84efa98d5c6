package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"gospark/plans/sqlerr"
)

// inspectTarget follows links, and returns what is at the path, if anything, unless mode may not touch that.
func inspectTarget(path string, mode Mode) (target string, existing fs.FileInfo, err error) {
	if target, err = filepath.EvalSymlinks(path); errors.Is(err, fs.ErrNotExist) {
		return path, nil, nil
	} else if err != nil {
		return "", nil, err
	}
	switch existing, err = os.Stat(target); {
	case err != nil:
	case mode == Create:
		err = ErrExists
	case !existing.IsDir() && (mode != Replace || !existing.Mode().IsRegular()):
		err = errNotFolder
	case mode != Append && existing.IsDir():
		err = checkReplaceable(target, existing)
	}
	return target, existing, err
}

// checkReplaceable refuses the folders that nobody means to overwrite.
func checkReplaceable(target string, existing fs.FileInfo) error {
	working, _ := os.Getwd()
	home, _ := os.UserHomeDir()
	homes := []string{"/", "/home", "/Users"}
	var what string
	switch {
	case holds(existing, working):
		what = "the working folder or one above it"
	case holds(existing, home), target == "/root", slices.Contains(homes, target), slices.Contains(homes[1:], filepath.Dir(target)):
		what = "a home folder or one above it"
	case existing.Mode()&fs.ModeSticky != 0:
		what = "a folder that all users share"
	default:
		return nil
	}
	return sqlerr.New("UNSUPPORTED_OVERWRITE.PATH", "Overwriting %s would delete everything in it, and it is %s. "+
		"Write to a folder of its own, such as %s.", target, what, filepath.Join(target, "output"))
}

// holds reports whether folder is the one at path or above it.
func holds(folder fs.FileInfo, path string) bool {
	if resolved, err := filepath.EvalSymlinks(path); err == nil && path != "" {
		path = resolved
	}
	for ; path != ""; path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, folder) {
			return true
		}
		if path == filepath.Dir(path) {
			break
		}
	}
	return false
}

// replace puts staged at target, and the old content at staged: in one step where the file system can.
func replace(staged, target string) error {
	err := exchange(staged, target)
	if errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		// If the process dies between the two steps, the old data is whole under this name, which nothing cleans up.
		aside := target + ".replaced-" + newID()
		if err = os.Rename(target, aside); err == nil {
			if err = os.Rename(staged, target); err != nil {
				return errors.Join(err, os.Rename(aside, target))
			}
			os.RemoveAll(aside)
		}
	}
	if errors.Is(err, unix.EBUSY) || errors.Is(err, unix.EXDEV) {
		return fmt.Errorf("it is a mount point or part of an image, and cannot be replaced safely (%w). Write to a new folder inside it", err)
	}
	return err
}

// adopt links into staged all that is under old, but for the folders in which staged has files of its own.
func adopt(old, staged string) error {
	own, err := os.ReadDir(staged)
	if err != nil || slices.ContainsFunc(own, func(entry fs.DirEntry) bool { return !entry.IsDir() }) {
		return err
	}
	entries, err := os.ReadDir(old)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		from, to := filepath.Join(old, entry.Name()), filepath.Join(staged, entry.Name())
		info, err := entry.Info()
		switch {
		case err != nil, strings.HasPrefix(entry.Name(), stagePrefix):
		case entry.IsDir():
			if err = os.MkdirAll(to, info.Mode().Perm()|0o700); err == nil {
				err = adopt(from, to)
			}
		default:
			err = unix.Linkat(unix.AT_FDCWD, from, unix.AT_FDCWD, to, 0)
		}
		if err != nil {
			return fmt.Errorf("keeping %s: %w", from, err)
		}
	}
	return nil
}

// merge moves what is under staged into target, and moves it back if it cannot move all.
func merge(staged, target string) error {
	var moved []string
	var visit func(below string) error
	visit = func(below string) error {
		entries, err := os.ReadDir(filepath.Join(staged, below))
		if err != nil {
			return err
		}
		for _, entry := range entries {
			name := filepath.Join(below, entry.Name())
			if _, missing := os.Stat(filepath.Join(target, name)); missing != nil {
				if err = os.Rename(filepath.Join(staged, name), filepath.Join(target, name)); err == nil {
					moved = append(moved, name)
				}
			} else if entry.IsDir() {
				err = visit(name)
			}
			if err != nil {
				return err
			}
		}
		return syncFolder(filepath.Join(target, below))
	}
	err := visit("")
	if err != nil {
		for _, name := range moved {
			err = errors.Join(err, os.Rename(filepath.Join(target, name), filepath.Join(staged, name)))
		}
	}
	return err
}

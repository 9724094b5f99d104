package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// maxLinks bounds the symbolic links on one path, as the system does, so that a loop ends.
const maxLinks = 40

// checkCache fails unless the cache is a folder that other users cannot change. It may be a link.
func checkCache(cache string) (fs.FileInfo, error) {
	info, err := os.Stat(cache)
	if err != nil {
		return nil, explainDenial(cache, err)
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("the cache %s is not a folder", cache)
	}
	return info, checkPrivate(cache, info, true)
}

// privateFile returns the real path of a regular file, whose name is relative to the cache. It
// fails if other users could change the file, or a folder on the way to it from the cache.
// Symbolic links are followed as long as they stay in the cache.
func privateFile(cache, name string) (string, error) {
	for range maxLinks {
		redirected, err := checkUpToLink(cache, name)
		if err != nil {
			return "", err
		}
		if redirected == "" {
			return filepath.Join(cache, name), nil
		}
		name = redirected
	}
	return "", damaged(filepath.Join(cache, name), errors.New("it is a loop of links"))
}

// checkUpToLink checks each element of name. At a link it stops, and returns the name with the
// link's target in its place.
func checkUpToLink(cache, name string) (redirected string, err error) {
	info, err := checkCache(cache)
	if err != nil {
		return "", err
	}
	elements := strings.Split(filepath.Clean(name), string(filepath.Separator))
	path, reachable := cache, true
	for i, element := range elements {
		if !info.IsDir() {
			return "", damaged(path, errors.New("it is not a folder"))
		}
		reachable = reachable && othersCanEnter(info)
		path = filepath.Join(path, element)
		info, err = os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("%s is missing", path)
		}
		if err != nil {
			return "", explainDenial(path, err)
		}
		if info.Mode()&fs.ModeSymlink != 0 {
			target, err := os.Readlink(path)
			redirected = filepath.Join(filepath.Join(elements[:i]...), target, filepath.Join(elements[i+1:]...))
			if err == nil && (filepath.IsAbs(target) || !filepath.IsLocal(redirected)) {
				err = fmt.Errorf("%s is a link that leaves the cache", path)
			}
			return redirected, err
		}
		if err := checkPrivate(path, info, reachable); err != nil {
			return "", err
		}
	}
	if !info.Mode().IsRegular() {
		return "", damaged(path, errors.New("it is not a file"))
	}
	return "", nil
}

// explainDenial names the folder that keeps the user from path, if that is why err came about.
func explainDenial(path string, err error) error {
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	for path != filepath.Dir(path) {
		path = filepath.Dir(path)
		if info, err := os.Stat(path); err == nil {
			return fmt.Errorf("this user may not enter the folder %s (%v): %w", path, info.Mode(), fs.ErrPermission)
		}
	}
	return err
}

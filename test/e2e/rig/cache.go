package rig

import (
	"os"
	"path/filepath"
	"sync"
)

var filling sync.Map // of a *sync.Mutex by name

// cached returns a directory in the user's cache, which fill creates unless an earlier run has.
// It appears whole or not at all, so an interrupted run leaves no broken cache.
func cached(name string, fill func(dir string) error) (string, error) {
	lock, _ := filling.LoadOrStore(name, new(sync.Mutex))
	lock.(*sync.Mutex).Lock()
	defer lock.(*sync.Mutex).Unlock()

	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "topicgate-e2e", name)
	if exists(dir) {
		return dir, nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return "", err
	}
	staging, err := os.MkdirTemp(filepath.Dir(dir), "download-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(staging) }()
	filled := filepath.Join(staging, name)
	if err := fill(filled); err != nil {
		return "", err
	}
	if err := os.Rename(filled, dir); err != nil && !exists(dir) { // another run may have been quicker
		return "", err
	}
	return dir, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

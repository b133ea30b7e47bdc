package audit

import (
	"errors"
	"os"
	"sync/atomic"
)

// File is a log file that is appended to, and can be reopened after rotation.
type File struct {
	path    string
	current atomic.Pointer[os.File]
}

// OpenFile creates the file if need be.
func OpenFile(path string) (*File, error) {
	f := &File{path: path}
	return f, f.Reopen()
}

// Reopen switches to the file that has the path now, or keeps the old one if it cannot.
func (f *File) Reopen() error {
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o640)
	if err != nil {
		return err
	}
	if endsMidLine(f.path) {
		_, _ = file.WriteString("\n") // a failure shows at the next line
	}
	if old := f.current.Swap(file); old != nil {
		return old.Close()
	}
	return nil
}

// endsMidLine detects the line that a killed process may have left unfinished.
func endsMidLine(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	var last [1]byte
	_, err = file.ReadAt(last[:], info.Size()-1)
	return err == nil && last[0] != '\n'
}

func (f *File) Write(line []byte) (int, error) {
	for {
		file := f.current.Load()
		n, err := file.Write(line)
		if n > 0 || !errors.Is(err, os.ErrClosed) || file == f.current.Load() {
			return n, err
		}
	}
}

// Close closes the current file.
func (f *File) Close() error { return f.current.Load().Close() }

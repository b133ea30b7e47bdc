// Package audit writes topicgate's audit log: one JSON object per line, with
// repeats folded and nothing sampled.
package audit

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/topicgate/topicgate/proxy"
)

const keptRefusals = 32

// Log writes events to a sink from a goroutine of its own, so that a slow or
// blocked sink never delays a request.
type Log struct {
	sink        io.Writer
	diagnostics *zap.Logger
	wake        chan struct{}
	closing     chan struct{}
	closed      chan struct{}
	dropped     atomic.Uint64
	unwritten   atomic.Int64 // events that no written line counts yet

	mu     sync.Mutex
	folder *folder
	recent []proxy.Event // the newest last

	// These belong to the writing goroutine.
	failing, midLine bool
}

// New starts a log that names pod in every line and folds repeats over foldInterval.
func New(sink io.Writer, pod string, foldInterval time.Duration, diagnostics *zap.Logger) *Log {
	l := &Log{
		sink: sink, diagnostics: diagnostics, folder: newFolder(pod),
		wake: make(chan struct{}, 1), closing: make(chan struct{}), closed: make(chan struct{}),
	}
	go l.run(foldInterval)
	return l
}

// Record never blocks on the sink.
func (l *Log) Record(e proxy.Event) {
	l.unwritten.Add(1)
	l.mu.Lock()
	if l.folder.add(e) {
		l.dropped.Add(1)
	}
	if e.Verdict != proxy.Allow && e.Verdict != proxy.Existing {
		l.remember(e)
	}
	due := len(l.folder.due) > 0
	l.mu.Unlock()
	if due {
		select {
		case l.wake <- struct{}{}:
		default:
		}
	}
}

func (l *Log) remember(e proxy.Event) {
	at := slices.IndexFunc(l.recent, func(old proxy.Event) bool {
		return old.Topic == e.Topic && old.Reason == e.Reason && old.API == e.API
	})
	if at >= 0 || len(l.recent) == keptRefusals {
		at = max(at, 0)
		l.recent = slices.Delete(l.recent, at, at+1)
	}
	l.recent = append(l.recent, e)
}

// RecentRefusals returns the last few distinct refusals, the newest first.
func (l *Log) RecentRefusals() []proxy.Event {
	l.mu.Lock()
	defer l.mu.Unlock()
	recent := slices.Clone(l.recent)
	slices.Reverse(recent)
	return recent
}

// Dropped counts the events that are only counted, in overflow lines.
func (l *Log) Dropped() uint64 { return l.dropped.Load() }

// Close writes what is still counted. It gives up on a blocked sink when ctx ends.
func (l *Log) Close(ctx context.Context) error {
	close(l.closing)
	select {
	case <-l.closed:
	case <-ctx.Done():
	}
	if lost := l.unwritten.Load(); lost > 0 {
		return fmt.Errorf("%d audit events are lost: audit.path is blocked or cannot be written", lost)
	}
	return nil
}

func (l *Log) run(foldInterval time.Duration) {
	defer close(l.closed)
	ticker := time.NewTicker(foldInterval)
	defer ticker.Stop()
	for {
		select {
		case <-l.wake:
			l.writeDue(false)
		case <-ticker.C:
			l.writeDue(true)
		case <-l.closing:
			l.writeDue(true)
			return
		}
	}
}

func (l *Log) writeDue(fold bool) {
	l.mu.Lock()
	if fold {
		l.folder.fold()
	}
	due := l.folder.takeDue()
	l.mu.Unlock()

	for _, line := range due {
		err := l.write(&line)
		if err != nil && !l.failing {
			l.diagnostics.Error("cannot write the audit log; events are counted until it can be", zap.Error(err))
		}
		if l.failing = err != nil; !l.failing {
			l.unwritten.Add(-line.Count)
			continue
		}
		if line.Reason != Overflow {
			l.dropped.Add(uint64(line.Count))
		}
		l.mu.Lock()
		l.folder.lose(line)
		l.mu.Unlock()
	}
}

func (l *Log) write(line *Line) error {
	data, err := line.encode()
	if err != nil {
		return err
	}
	if l.midLine { // a cut line must not take this one with it
		data = append([]byte{'\n'}, data...)
	}
	n, err := l.sink.Write(data)
	if n > 0 {
		l.midLine = data[n-1] != '\n'
	}
	return err
}

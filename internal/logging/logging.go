// Package logging makes topicgate's diagnostic logger, and keeps other
// people's text from acting on the terminal that shows it.
package logging

import (
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

const (
	queueLength = 512
	// linesPerSecond bounds each kind of line, so that a flood of bad
	// connections cannot fill a disk.
	linesPerSecond = 100
)

// TimeLayout is the form of every timestamp that topicgate writes, in UTC.
const TimeLayout = "2006-01-02T15:04:05.000Z07:00"

// Log is a logger that never blocks: lines wait in a queue for the sink, and
// are dropped and counted if it is full.
type Log struct {
	*zap.Logger
	queue   chan []byte
	closing chan struct{}
	drained chan struct{}
	dropped atomic.Uint64
}

// New starts a logger. The format is "console" for people, otherwise JSON.
func New(sink io.Writer, level zapcore.Level, format string) *Log {
	fields := zap.NewProductionEncoderConfig()
	fields.EncodeTime, fields.EncodeDuration = EncodeTime, zapcore.StringDurationEncoder
	encoder := zapcore.NewJSONEncoder(fields)
	if format == "console" {
		encoder = zapcore.NewConsoleEncoder(fields)
	}
	l := &Log{queue: make(chan []byte, queueLength), closing: make(chan struct{}), drained: make(chan struct{})}
	l.Logger = zap.New(zapcore.NewSamplerWithOptions(
		zapcore.NewCore(encoder, zapcore.AddSync(writerFunc(l.enqueue)), level), time.Second, linesPerSecond, 0,
		zapcore.SamplerHook(func(_ zapcore.Entry, decision zapcore.SamplingDecision) {
			if decision == zapcore.LogDropped {
				l.dropped.Add(1)
			}
		})))
	go l.drain(sink, encoder)
	return l
}

// EncodeTime writes t in TimeLayout.
func EncodeTime(t time.Time, enc zapcore.PrimitiveArrayEncoder) {
	enc.AppendString(t.UTC().Format(TimeLayout))
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(line []byte) (int, error) { return f(line) }

func (l *Log) enqueue(line []byte) (int, error) {
	select {
	case l.queue <- EscapeJSON(line):
	default:
		l.dropped.Add(1)
	}
	return len(line), nil
}

func (l *Log) drain(sink io.Writer, encoder zapcore.Encoder) {
	defer close(l.drained)
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	var reported uint64
	reportDrops := func() {
		if dropped := l.Dropped(); dropped > reported {
			entry := zapcore.Entry{Level: zap.WarnLevel, Time: time.Now(), Message: fmt.Sprintf("%d log lines were dropped", dropped-reported)}
			if line, err := encoder.EncodeEntry(entry, nil); err == nil {
				_, _ = sink.Write(line.Bytes()) // there is nowhere else to say it
			}
			reported = dropped
		}
	}
	for closing := l.closing; closing != nil || len(l.queue) > 0; {
		select {
		case line := <-l.queue:
			if _, err := sink.Write(line); err != nil {
				l.dropped.Add(1)
			}
		case <-ticker.C:
			reportDrops()
		case <-closing:
			closing = nil
		}
	}
	reportDrops()
}

// Dropped counts the lines that never reached the sink.
func (l *Log) Dropped() uint64 { return l.dropped.Load() }

// Close waits, for at most patience, until the queued lines are written.
func (l *Log) Close(patience time.Duration) {
	close(l.closing)
	select {
	case <-l.drained:
	case <-time.After(patience):
	}
}

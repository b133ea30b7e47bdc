package e2e

import (
	"context"
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/topicgate/topicgate/test/e2e/milvus"
	"github.com/topicgate/topicgate/test/e2e/rig"
)

// A numberedWriter writes 0, 1, 2 and so on, each once the one before is acknowledged.
// Only librdkafka retries: an error that reaches Milvus fails the test.
type numberedWriter struct {
	acknowledged atomic.Int64
	cancel       context.CancelFunc
	done         chan struct{}

	// These may be read once done is closed.
	offsets []int64 // by number
	err     error
}

func startNumberedWriter(t *testing.T, channel milvus.Channel) *numberedWriter {
	ctx, cancel := context.WithCancel(t.Context())
	w := &numberedWriter{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(w.done)
		for ctx.Err() == nil {
			var offset int64
			if offset, w.err = channel.Write([]byte(strconv.Itoa(len(w.offsets)))); w.err != nil {
				return
			}
			w.offsets = append(w.offsets, offset)
			w.acknowledged.Add(1)
		}
	}()
	return w
}

// awaitMore waits for writes that began after the call, and returns the number of all so far.
func (w *numberedWriter) awaitMore(t *testing.T) int64 {
	t.Helper()
	goal := w.acknowledged.Load() + 20
	rig.Eventually(t, func() error {
		select {
		case <-w.done:
			t.Fatalf("write %d failed: %v", len(w.offsets), w.err)
		default:
		}
		if count := w.acknowledged.Load(); count < goal {
			return fmt.Errorf("write %d is not acknowledged", count)
		}
		return nil
	})
	return w.acknowledged.Load()
}

// stop returns the offset at which each number was acknowledged.
func (w *numberedWriter) stop(t *testing.T) []int64 {
	t.Helper()
	w.cancel()
	<-w.done
	require.NoError(t, w.err)
	return w.offsets
}

// requireReadsNumbers expects each number at its acknowledged offset, and between two numbers only copies of them.
func requireReadsNumbers(t *testing.T, reader milvus.Reader, offsets []int64) {
	t.Helper()
	var next int64
	last := -1
	for number, acknowledged := range offsets {
		require.GreaterOrEqual(t, acknowledged, next, "the offset of write %d", number)
		for ; next <= acknowledged; next++ {
			message, err := reader.Next()
			require.NoError(t, err)
			require.Equal(t, next, message.Offset)
			got, err := strconv.Atoi(string(message.Payload))
			require.NoError(t, err)
			require.Contains(t, []int{last, number}, got, "at offset %d", next)
			last = got
		}
		require.Equal(t, number, last, "at offset %d", acknowledged)
	}
	t.Logf("read %d writes and %d copies", len(offsets), int(next)-len(offsets))
}

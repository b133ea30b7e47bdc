package milvus

import (
	"math/rand/v2"
	"time"
)

// TimeArgs is exported for net/rpc.
type TimeArgs struct {
	Stack       Stack
	Topic       string
	Reader      int
	Size, Count int
}

// TimeRelay writes messages one at a time while a reader that is at the topic's end takes them, as a Milvus
// node would. It is timed inside the client, so that the calls to it do not hide a difference.
func (ch Channel) TimeRelay(reader Reader, size, count int) (time.Duration, error) {
	return call[time.Duration](ch.client, "TimeRelay", TimeArgs{ch.stack, ch.topic, reader.id, size, count})
}

func (s *service) TimeRelay(args TimeArgs, elapsed *time.Duration) error {
	stack, err := s.stacks[args.Stack]()
	if err != nil {
		return err
	}
	payload := make([]byte, args.Size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(payload) // compression cannot shrink it

	start, read := time.Now(), make(chan error, 1)
	go func() {
		var err error
		for i := 0; i < args.Count && err == nil; i++ {
			_, err = s.reader(args.Reader).next()
		}
		read <- err
	}()
	for range args.Count {
		if _, err := stack.write(args.Topic, payload); err != nil {
			return err
		}
	}
	err = <-read
	*elapsed = time.Since(start)
	return err
}

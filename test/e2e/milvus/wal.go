package milvus

import (
	"cmp"
	"context"
	"io"

	"github.com/confluentinc/confluent-kafka-go/kafka"
	"github.com/milvus-io/milvus/pkg/v2/streaming/util/message"
	"github.com/milvus-io/milvus/pkg/v2/streaming/util/options"
	"github.com/milvus-io/milvus/pkg/v2/streaming/util/types"
	"github.com/milvus-io/milvus/pkg/v2/streaming/walimpls"
	walkafka "github.com/milvus-io/milvus/pkg/v2/streaming/walimpls/impls/kafka"
	"github.com/milvus-io/milvus/pkg/v2/streaming/walimpls/registry"
)

type wal struct{ opener walimpls.OpenerImpls }

func newWAL() (stack, error) {
	opener, err := registry.MustGetBuilder(message.WALNameKafka).Build()
	return wal{opener}, err
}

// open returns a handle on the opener's one producer, so there is nothing to close.
func (w wal) open(topic string) (walimpls.WALImpls, error) {
	channel := types.PChannelInfo{Name: topic, Term: 1, AccessMode: types.AccessModeRW}
	return w.opener.Open(context.Background(), &walimpls.OpenOption{Channel: channel})
}

func (w wal) write(topic string, payload []byte) (int64, error) {
	log, err := w.open(topic)
	if err != nil {
		return 0, err
	}
	id, err := log.Append(context.Background(), message.NewMutableMessageBeforeAppend(payload, map[string]string{}))
	if err != nil {
		return 0, err
	}
	return offsetOf(id), nil
}

func (w wal) read(topic, group string, from int64) (reader, error) {
	log, err := w.open(topic)
	if err != nil {
		return nil, err
	}
	policy := options.DeliverPolicyAll()
	if from != Earliest {
		policy = options.DeliverPolicyStartFrom(walkafka.NewKafkaID(kafka.Offset(from)))
	}
	scanner, err := log.Read(context.Background(), walimpls.ReadOption{Name: group, DeliverPolicy: policy})
	return scannerReader{scanner}, err
}

func offsetOf(id message.MessageID) int64 {
	return int64(id.(interface{ KafkaID() kafka.Offset }).KafkaID())
}

type scannerReader struct{ scanner walimpls.ScannerImpls }

func (r scannerReader) next() (Message, error) {
	entry, open := <-r.scanner.Chan()
	if !open {
		return Message{}, cmp.Or(r.scanner.Error(), io.EOF)
	}
	return Message{offsetOf(entry.MessageID()), entry.Payload()}, nil
}

func (r scannerReader) close() error { return r.scanner.Close() }

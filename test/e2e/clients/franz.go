package clients

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"github.com/topicgate/topicgate/test/e2e/rig"
)

type franz struct {
	t testing.TB
	Target
}

func newFranz(t testing.TB, target Target) Client { return franz{t, target} }

// with lends use a client of its own, for a bounded time.
func (f franz) with(use func(context.Context, *kgo.Client) error, options ...kgo.Opt) error {
	login := plain.Auth{User: string(f.User), Pass: f.User.Password()}
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(f.Addr), kgo.SASL(login.AsMechanism()))...)
	require.NoError(f.t, err)
	defer client.Close()
	ctx, cancel := context.WithTimeout(f.t.Context(), rig.Patience)
	defer cancel()
	return use(ctx, client)
}

func (f franz) List() (names []string, err error) {
	err = f.with(func(ctx context.Context, client *kgo.Client) error {
		response, err := kmsg.NewPtrMetadataRequest().RequestWith(ctx, client)
		if err != nil {
			return err
		}
		for _, topic := range response.Topics {
			names = append(names, *topic.Topic)
		}
		return nil
	})
	return names, err
}

func (f franz) Create(topic string) error {
	return f.with(func(ctx context.Context, client *kgo.Client) error {
		response, err := rig.Create(1, topic).RequestWith(ctx, client)
		if err != nil {
			return err
		}
		answer := response.Topics[0]
		if err = kerr.ErrorForCode(answer.ErrorCode); err != nil && answer.ErrorMessage != nil {
			return fmt.Errorf("%w: %s", err, *answer.ErrorMessage)
		}
		return err
	})
}

func (f franz) Produce(topic string, values ...string) error {
	return f.with(func(ctx context.Context, client *kgo.Client) error {
		var records []*kgo.Record
		for _, value := range values {
			records = append(records, kgo.StringRecord(value))
		}
		return client.ProduceSync(ctx, records...).FirstErr()
	}, kgo.DefaultProduceTopic(topic))
}

func (f franz) Consume(topic, group string, n int) (values []string, err error) {
	err = f.with(func(ctx context.Context, client *kgo.Client) error {
		for len(values) < n {
			fetches := client.PollRecords(ctx, n-len(values))
			if err := fetches.Err(); err != nil {
				return err
			}
			fetches.EachRecord(func(record *kgo.Record) { values = append(values, string(record.Value)) })
		}
		return client.CommitUncommittedOffsets(ctx)
	}, kgo.ConsumerGroup(group), kgo.ConsumeTopics(topic))
	return values, err
}

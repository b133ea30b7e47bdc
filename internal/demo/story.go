package demo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/screen"
)

const messages = 100

// A step does one thing and says what came of it.
type step struct {
	what string
	do   func(context.Context) (screen.Cell, error)
}

func tell(ctx context.Context, out *screen.Screen, kafkaAddress, gateAddress string) error {
	direct, err := milvusLikeClient(kafkaAddress)
	if err != nil {
		return err
	}
	defer direct.Close()
	gated, err := milvusLikeClient(gateAddress)
	if err != nil {
		return err
	}
	defer gated.Close()

	out.Printf("An embedded Kafka runs with three brokers and auto-creation on.")
	out.Printf("The policy has %d channels under the prefix by-dev; %s0 to _2 are provisioned.", channels, pool)

	const typo = "by-dev-rootcord-dml_0"
	err = chapter(ctx, out, "Without topicgate", []step{{"ask for " + typo + ", a typo", func(ctx context.Context) (screen.Cell, error) {
		if _, err := askFor(ctx, direct, typo); err != nil {
			return screen.Cell{}, err
		}
		topics, err := listTopics(ctx, direct)
		return screen.Bad.Of("it is a topic now"), errors.Join(err, expect(slices.Contains(topics, typo), "the typo was not created"))
	}}})
	if err != nil {
		return err
	}
	before, err := listTopics(ctx, direct)
	if err != nil {
		return err
	}

	return chapter(ctx, out, "Through topicgate", []step{
		{fmt.Sprintf("write and read %d messages on %s0", messages, pool), func(ctx context.Context) (screen.Cell, error) {
			return screen.Good.Of("all arrived, in order"), roundTrip(ctx, gated, pool+"0")
		}},
		{"CreateTopics " + pool + "1, provisioned", func(ctx context.Context) (screen.Cell, error) {
			created, err := kadm.NewClient(gated).CreateTopic(ctx, 8, 1, nil, pool+"1")
			return screen.Good.Of(fmt.Sprintf("succeeds, with its real %d partition", created.NumPartitions)), err
		}},
		refused(gated, "prod-rootcoord-dml_0", "a wrong prefix", "denied", kerr.TopicAuthorizationFailed),
		refused(gated, pool+strconv.Itoa(channels), "past the count", "denied", kerr.TopicAuthorizationFailed),
		refused(gated, pool+"3", "not provisioned", "missing", kerr.UnknownTopicOrPartition),
		{"list the cluster's topics directly", func(ctx context.Context) (screen.Cell, error) {
			after, err := listTopics(ctx, direct)
			return screen.Good.Of(fmt.Sprintf("unchanged: the same %d", len(after))),
				errors.Join(err, expect(slices.Equal(before, after), "the topics are now "+strings.Join(after, ", ")))
		}},
	})
}

func chapter(ctx context.Context, out *screen.Screen, title string, steps []step) error {
	out.Heading(title)
	for _, s := range steps {
		result, err := s.do(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", s.what, err)
		}
		out.Line(screen.Plain.Of(fmt.Sprintf("  %-55s", s.what)), result)
	}
	return nil
}

func expect(holds bool, otherwise string) error {
	if holds {
		return nil
	}
	return errors.New(otherwise)
}

func refused(client *kgo.Client, topic, why, verdict string, want *kerr.Error) step {
	return step{"ask for " + topic + ", " + why, func(ctx context.Context) (screen.Cell, error) {
		code, err := askFor(ctx, client, topic)
		return screen.Doubt.Of(verdict + ": " + want.Message), errors.Join(err, expect(code == want.Code, fmt.Sprintf("the error code is %d", code)))
	}}
}

func milvusLikeClient(address string) (*kgo.Client, error) {
	return kgo.NewClient(kgo.SeedBrokers(address), kgo.ClientID("rdkafka"), kgo.AllowAutoTopicCreation(),
		kgo.ProducerBatchCompression(kgo.ZstdCompression()), kgo.FetchMaxWait(100*time.Millisecond))
}

// askFor does what Milvus does to get a topic: Metadata with auto-creation on.
func askFor(ctx context.Context, client *kgo.Client, topic string) (code int16, err error) {
	req := kmsg.NewPtrMetadataRequest()
	req.AllowAutoTopicCreation, req.Topics = true, []kmsg.MetadataRequestTopic{{Topic: &topic}}
	resp, err := req.RequestWith(ctx, client)
	if err != nil || len(resp.Topics) != 1 {
		return 0, errors.Join(errors.New("no answer"), err)
	}
	return resp.Topics[0].ErrorCode, nil
}

// listTopics bypasses the client's cache.
func listTopics(ctx context.Context, client *kgo.Client) ([]string, error) {
	resp, err := kmsg.NewPtrMetadataRequest().RequestWith(ctx, client)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, t := range resp.Topics {
		names = append(names, *t.Topic)
	}
	slices.Sort(names)
	return names, nil
}

func roundTrip(ctx context.Context, client *kgo.Client, topic string) error {
	records := make([]*kgo.Record, messages)
	for i := range records {
		records[i] = &kgo.Record{Topic: topic, Value: []byte(strconv.Itoa(i))}
	}
	if err := client.ProduceSync(ctx, records...).FirstErr(); err != nil {
		return err
	}
	client.AddConsumeTopics(topic)
	defer client.PurgeTopicsFromClient(topic)
	for next := 0; next < messages; {
		fetches := client.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			return err
		}
		for _, record := range fetches.Records() {
			if string(record.Value) != strconv.Itoa(next) {
				return fmt.Errorf("message %s arrived in place of %d", record.Value, next)
			}
			next++
		}
	}
	return nil
}

package milvus

import (
	"net"
	"strconv"

	"github.com/confluentinc/confluent-kafka-go/kafka"
	mqkafka "github.com/milvus-io/milvus/pkg/v2/mq/msgstream/mqwrapper/kafka"
	"github.com/milvus-io/milvus/pkg/v2/util/paramtable"

	"github.com/topicgate/topicgate/test/e2e/rig"
)

// checkHealth makes the one call of msgstream.KafkaHealthCheck, with Milvus's settings and Milvus's librdkafka.
// That function cannot be linked here, because its package needs the RocksDB C library.
func checkHealth() ([]string, error) {
	config := mqkafka.GetBasicConfig(&paramtable.Get().KafkaCfg)
	client, err := kafka.NewProducer(&config)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	cluster, err := client.GetMetadata(nil, false, int(rig.Patience.Milliseconds()))
	if err != nil {
		return nil, err
	}
	var addrs []string
	for _, broker := range cluster.Brokers {
		addrs = append(addrs, net.JoinHostPort(broker.Host, strconv.Itoa(broker.Port)))
	}
	return addrs, nil
}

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
// That function is not linked here: its package needs an old RocksDB C library and Milvus's forks of other modules.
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

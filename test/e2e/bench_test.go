package e2e

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/test/e2e/milvus"
	"github.com/topicgate/topicgate/test/e2e/rig"
)

// BenchmarkMilvusClient reports Milvus's speed through the gate as a ratio to going direct. Each iteration is
// a round of both, in alternating order.
func BenchmarkMilvusClient(b *testing.B) {
	for _, stack := range milvus.Stacks {
		for _, load := range []struct{ size, count int }{{200, 300}, {1 << 20, 30}} {
			b.Run(fmt.Sprintf("%s/%dB", stack, load.size), func(b *testing.B) {
				kafka, p := sharedKafka(b), newPrefix()
				kafka.CreateTopics(b, p.dml(0), p.dml(1))
				kafka.Allow(b, tenant, p.topics(), readWrite...)
				kafka.Allow(b, tenant, p.groups(), kmsg.ACLOperationRead)
				gate := rig.StartGate(b, kafka, p.policy("enforce"))

				var relays [2]func() float64 // direct and gated, in messages a second
				for i, address := range []string{kafka.Addr(), gate.Addr()} {
					channel := milvus.Start(b, address, tenant).Channel(stack, p.dml(i))
					reader, err := channel.Read(p.name(fmt.Sprint(i)), milvus.Earliest)
					require.NoError(b, err)
					relays[i] = func() float64 {
						elapsed, err := channel.TimeRelay(reader, load.size, load.count)
						require.NoError(b, err)
						return float64(load.count) / elapsed.Seconds()
					}
					for range 3 { // warm the JVM up
						relays[i]()
					}
				}

				var direct, ratios []float64
				for round := 0; b.Loop(); round++ {
					var rates [2]float64
					for _, i := range []int{round % 2, 1 - round%2} {
						rates[i] = relays[i]()
					}
					direct, ratios = append(direct, rates[0]), append(ratios, rates[1]/rates[0])
				}
				slices.Sort(direct)
				slices.Sort(ratios)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(direct[len(direct)/2], "direct-messages/s")
				b.ReportMetric(ratios[len(ratios)/2], "ratio")
				b.ReportMetric(ratios[0], "ratio-min")
				b.ReportMetric(slices.Max(ratios), "ratio-max")
			})
		}
	}
}

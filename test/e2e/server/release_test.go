//go:build linux && amd64

package server

import (
	"slices"
	"testing"

	"github.com/topicgate/topicgate/test/e2e/rig"
)

// A release is a version of the server, and how to run it on Kafka.
type release struct {
	version  string
	pymilvus string
	// config makes it prefer Kafka to the queue that it embeds.
	config milvusConfig
}

var releases = []release{
	{version: "2.2.16", pymilvus: "2.2.17", config: milvusConfig{
		"rocksmq.path":   `""`,
		"pulsar.address": `""`,
		// As shipped it would leave the time-tick topic untouched, and so untested.
		"dataNode.timetick.byRPC": "false",
	}},
	{version: "2.3.5", pymilvus: "2.3.4", config: milvusConfig{"mq.type": "kafka"}},
}

// dependencies are all that pymilvus needs. Its own bounds admit versions that it cannot import.
var dependencies = []string{
	"certifi==2024.2.2", "charset-normalizer==3.3.2", "environs==9.5.0", "grpcio==1.58.0", "idna==3.6",
	"marshmallow==3.20.2", "minio==7.1.17", "numpy==1.26.4", "packaging==23.2", "pandas==2.0.3",
	"protobuf==4.25.3", "python-dateutil==2.8.2", "python-dotenv==1.0.1", "pytz==2024.1", "requests==2.31.0",
	"setuptools==69.1.1", "six==1.16.0", "tzdata==2024.1", "ujson==5.9.0", "urllib3==2.2.1",
}

// python returns an interpreter that has the release and its client, and installs them on first use.
func (r release) python(t *testing.T) string {
	t.Helper()
	return rig.Python(t, slices.Concat([]string{"milvus==" + r.version, "pymilvus==" + r.pymilvus}, dependencies)...)
}

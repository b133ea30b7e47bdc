// Package milvus drives Milvus's own Kafka client code.
//
//	func TestMain(m *testing.M) {
//		milvus.ServeIfChild()
//		os.Exit(rig.Run(m))
//	}
//
//	client := milvus.Start(t, gate.Addr(), "milvus")
//	channel := client.Channel(milvus.WAL, "by-dev-rootcoord-dml_0")
//	offset, err := channel.Write(payload)
//
// Milvus's settings and its msgstream producer are global to a process, so each Client is a process:
// a copy of the test binary, called over RPC.
package milvus

import (
	"fmt"
	"io"
	"net/rpc"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/topicgate/topicgate/test/e2e/rig"
)

// A Client stands for one Milvus pod.
type Client struct {
	process *rig.Process
	rpc     *rpc.Client
	log     *rig.Output
}

// Start starts a client that logs in as user; for rig.Nobody it holds no secret.
// Env holds further settings as Milvus reads them, such as "KAFKA_SASLMECHANISMS=SCRAM-SHA-256".
func Start(t testing.TB, brokerList string, user rig.User, env ...string) *Client {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(),
		childVariable+"=1",
		"MILVUSCONF="+t.TempDir(),
		"KAFKA_BROKERLIST="+brokerList,
		"KAFKA_READTIMEOUT=1", // closing a consumer waits this many seconds
	)
	if user != rig.Nobody {
		cmd.Env = append(cmd.Env,
			"KAFKA_SECURITYPROTOCOL=SASL_PLAINTEXT",
			"KAFKA_SASLMECHANISMS=PLAIN",
			"KAFKA_SASLUSERNAME="+string(user),
			"KAFKA_SASLPASSWORD="+user.Password(),
		)
	}
	cmd.Env = append(cmd.Env, env...)

	log := new(rig.Output)
	log.ShowOnFailure(t, "Milvus's log")
	cmd.Stdout, cmd.Stderr = log, log

	childIn, calls, err := os.Pipe()
	require.NoError(t, err)
	replies, childOut, err := os.Pipe()
	require.NoError(t, err)
	cmd.ExtraFiles = []*os.File{childIn, childOut}
	process, err := rig.Spawn(cmd)
	require.NoError(t, pipes{childIn, childOut}.Close())
	require.NoError(t, err)

	c := &Client{process: process, rpc: rpc.NewClient(pipes{replies, calls}), log: log}
	t.Cleanup(c.Kill)
	return c
}

// Log returns what Milvus and librdkafka print.
func (c *Client) Log() *rig.Output { return c.log }

// Kill ends the client, and with it every call that still waits.
func (c *Client) Kill() {
	c.process.Kill()
	_ = c.rpc.Close()
}

// CheckHealth returns the addresses of the brokers that Milvus's health check finds.
func (c *Client) CheckHealth() (brokers []string, err error) {
	return call[[]string](c, "CheckHealth", struct{}{})
}

// CheckTopic is what rootcoord asks of each pre-created topic at start.
func (c *Client) CheckTopic(topic string) error {
	_, err := call[struct{}](c, "CheckTopic", topic)
	return err
}

func call[Reply any](c *Client, method string, args any) (Reply, error) {
	reply := new(Reply)
	select {
	case done := <-c.rpc.Go("service."+method, args, reply, nil).Done:
		return *reply, done.Error
	case <-time.After(rig.Patience):
		return *new(Reply), fmt.Errorf("%s still waits after %v", method, rig.Patience)
	}
}

// pipes joins two pipes into a connection.
type pipes struct {
	io.ReadCloser
	io.WriteCloser
}

func (p pipes) Close() error {
	_ = p.ReadCloser.Close()
	return p.WriteCloser.Close()
}

package rig

import (
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"hash"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// scramHashes has the hash of each mechanism, by Kafka's number for it.
var scramHashes = map[int8]func() hash.Hash{1: sha256.New, 2: sha512.New}

const minIterations = 4096

// scramChanges gives each password an iteration count of its own: that is all a broker tells of the one it holds.
var scramChanges atomic.Int32

// SetSCRAMPassword sets a user's password for both SCRAM mechanisms, and waits until every broker has it.
func (c *Cluster) SetSCRAMPassword(t testing.TB, user User, password string) {
	t.Helper()
	for mechanism, newHash := range scramHashes { // Kafka takes one change to a user in a request
		salt, iterations := []byte(rand.Text()), minIterations+scramChanges.Add(1)
		salted, err := pbkdf2.Key(newHash, password, salt, int(iterations), newHash().Size())
		require.NoError(t, err)
		response := c.ask(t, &kmsg.AlterUserSCRAMCredentialsRequest{Upsertions: []kmsg.AlterUserSCRAMCredentialsRequestUpsertion{
			{Name: string(user), Mechanism: mechanism, Iterations: iterations, Salt: salt, SaltedPassword: salted},
		}})
		require.NoError(t, kerr.ErrorForCode(response.(*kmsg.AlterUserSCRAMCredentialsResponse).Results[0].ErrorCode))
		for _, b := range c.running() {
			Eventually(t, func() error { return b.checkHasPassword(user, iterations) })
		}
	}
}

func (b *Broker) checkHasPassword(user User, iterations int32) error {
	response, err := b.ask(&kmsg.DescribeUserSCRAMCredentialsRequest{Users: []kmsg.DescribeUserSCRAMCredentialsRequestUser{{Name: string(user)}}})
	if err != nil {
		return err
	}
	for _, held := range response.(*kmsg.DescribeUserSCRAMCredentialsResponse).Results[0].CredentialInfos {
		if held.Iterations == iterations {
			return nil
		}
	}
	return fmt.Errorf("broker %d lacks the new password of %s", b.ID, user)
}

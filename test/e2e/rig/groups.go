package rig

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// AwaitCoordinator waits until the cluster serves groups, which it only prepares for when first asked.
// The offsets topic has one partition, so all groups share one coordinator.
func (c *Cluster) AwaitCoordinator(t testing.TB) {
	t.Helper()
	const group = "any"
	Eventually(t, func() error {
		found := c.ask(t, &kmsg.FindCoordinatorRequest{Version: 2, CoordinatorKey: group}).(*kmsg.FindCoordinatorResponse)
		if err := kerr.ErrorForCode(found.ErrorCode); err != nil {
			return err
		}
		offsets, err := c.Broker(found.NodeID).ask(&kmsg.OffsetFetchRequest{Version: 7, Group: group})
		if err != nil {
			return err
		}
		return kerr.ErrorForCode(offsets.(*kmsg.OffsetFetchResponse).ErrorCode)
	})
}

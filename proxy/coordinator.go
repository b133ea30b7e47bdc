package proxy

import (
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	groupCoordinator       = 0
	transactionCoordinator = 1

	noTransactions = "transactions are not served, and Milvus uses none; remove the client's transactional.id"
)

// findCoordinator serves groups only: looking up any other kind of coordinator
// has the broker create an internal topic for it.
func (c *call) findCoordinator(req *kmsg.FindCoordinatorRequest) error {
	if req.CoordinatorType != groupCoordinator {
		return c.refuseCoordinator(req)
	}
	resp, err := ask[*kmsg.FindCoordinatorResponse](c.ask, req)
	if err != nil {
		return err
	}
	rewrite := func(code int16, node int32, host *string, port *int32) error {
		if code != 0 {
			node = -1 // some brokers leave a zero here, which is a real id
		}
		return c.server.rewriteAddress(node, host, port)
	}
	if resp.Version < 4 {
		if err := rewrite(resp.ErrorCode, resp.NodeID, &resp.Host, &resp.Port); err != nil {
			return err
		}
	}
	for i := range resp.Coordinators {
		found := &resp.Coordinators[i]
		if err := rewrite(found.ErrorCode, found.NodeID, &found.Host, &found.Port); err != nil {
			return err
		}
	}
	return c.reply(resp)
}

func (c *call) refuseCoordinator(req *kmsg.FindCoordinatorRequest) error {
	code, hint := kerr.ClusterAuthorizationFailed.Code, "only the coordinators of classic consumer groups are served"
	if req.CoordinatorType == transactionCoordinator {
		code, hint = kerr.TransactionalIDAuthorizationFailed.Code, noTransactions
	}
	c.refuseUnsupported(hint)

	resp := req.ResponseKind().(*kmsg.FindCoordinatorResponse)
	resp.ErrorCode, resp.ErrorMessage, resp.NodeID, resp.Port = code, ownMessage(hint), -1, -1
	resp.Coordinators = each(req.CoordinatorKeys, func(key string) kmsg.FindCoordinatorResponseCoordinator {
		return kmsg.FindCoordinatorResponseCoordinator{Key: key, NodeID: -1, Port: -1, ErrorCode: code, ErrorMessage: resp.ErrorMessage}
	})
	return c.reply(resp)
}

// initProducerID serves idempotent producers.
func (c *call) initProducerID(req *kmsg.InitProducerIDRequest) error {
	if req.TransactionalID == nil {
		return c.forward(req)
	}
	c.refuseUnsupported(noTransactions)
	resp := req.ResponseKind().(*kmsg.InitProducerIDResponse)
	resp.ErrorCode, resp.ProducerID, resp.ProducerEpoch = kerr.TransactionalIDAuthorizationFailed.Code, -1, -1
	return c.reply(resp)
}

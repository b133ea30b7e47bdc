package proxy

import (
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// describeConfigs serves topics only: a broker's configs hold its real address.
func (c *call) describeConfigs(req *kmsg.DescribeConfigsRequest) error {
	refusals := split(&req.Resources, func(r kmsg.DescribeConfigsRequestResource) (kmsg.DescribeConfigsResponseResource, bool) {
		refusal := kmsg.DescribeConfigsResponseResource{ResourceType: r.ResourceType, ResourceName: r.ResourceName}
		if r.ResourceType == kmsg.ConfigResourceTypeTopic {
			refusal.ErrorCode, refusal.ErrorMessage = c.rules.refusal(), ownMessage("the topic is outside the policy")
			return refusal, c.admit(r.ResourceName)
		}
		const hint = "only the configs of topics are served; ask the cluster directly for others"
		c.refuseUnsupported(hint)
		refusal.ErrorCode, refusal.ErrorMessage = kerr.ClusterAuthorizationFailed.Code, ownMessage(hint)
		return refusal, false
	})
	return serveAdmitted(c, req, len(req.Resources), refusals,
		func(r *kmsg.DescribeConfigsResponse) *[]kmsg.DescribeConfigsResponseResource { return &r.Resources })
}

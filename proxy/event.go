package proxy

import (
	"time"

	"github.com/topicgate/topicgate/policy"
)

// Verdict is what became of a request for a topic.
type Verdict string

// The verdicts.
const (
	Allow        Verdict = "allow"
	Deny         Verdict = "deny"
	WouldDeny    Verdict = "would_deny"    // forwarded only because of Audit mode
	Missing      Verdict = "missing"       // in policy, not provisioned, and not created
	BrokerDenied Verdict = "broker_denied" // in policy, but the broker refuses it
	Existing     Verdict = "existing"      // CreateTopics was answered with the topic that was there
)

// Reasons that do not follow from a topic's name.
const (
	NotProvisioned     policy.Reason = "not_provisioned"
	NotAuthorized      policy.Reason = "not_authorized"
	Provisioned        policy.Reason = "provisioned"
	DestructiveRequest policy.Reason = "destructive_request"
	UnsupportedRequest policy.Reason = "unsupported_request" // concerns no topic
)

// Event is one verdict, for the audit log. Topic, ClientID and ClientSoftware
// are a client's own bytes, cut to a few hundred: escape them before printing.
type Event struct {
	Time    time.Time
	Verdict Verdict
	Reason  policy.Reason
	Topic   string

	API        string
	APIVersion int16
	// AutoCreate says that the request would have a broker create missing topics.
	AutoCreate bool

	ClientID       string
	ClientSoftware string
	ClientAddr     string

	// Policy is the ID of the policy that decided. The rest is as in policy.Decision.
	Policy   string
	Setting  string
	Expected string
	Actual   string
	Hint     string
}

var (
	notProvisioned = policy.Decision{Reason: NotProvisioned,
		Hint: "the topic is in policy but does not exist, and topicgate creates none; " +
			"have it provisioned (see topicgate plan), and Milvus recovers by itself"}
	notAuthorized = policy.Decision{Reason: NotAuthorized,
		Hint: "the topic is in policy but the broker refuses it: either it was never provisioned and so has no ACL, " +
			"or it exists and this principal lacks an ACL on it; topicgate plan lists the topics and ACLs to ask for"}
	provisioned = policy.Decision{Reason: Provisioned,
		Hint: "the topic was already provisioned and is left as it is"}
	destructive = policy.Decision{Reason: DestructiveRequest,
		Hint: "topicgate never lets a topic be deleted, truncated or repartitioned; an admin can do that directly on the cluster"}
)

package proxy

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// split removes the entries that may not go upstream from a request's list,
// and returns the answers to them. An emptied list stays non-nil, since null
// means "all topics" to some APIs.
func split[T, A any](entries *[]T, check func(T) (refusal A, admitted bool)) (refusals []A) {
	*entries = slices.DeleteFunc(*entries, func(entry T) bool {
		refusal, admitted := check(entry)
		if !admitted {
			refusals = append(refusals, refusal)
		}
		return !admitted
	})
	return refusals
}

// byTopic makes split's check from where an entry has its topic name and what
// its refusal looks like.
func byTopic[T, A any](c *call, name func(T) string, refusal func(T, int16) A) func(T) (A, bool) {
	return func(entry T) (answer A, admitted bool) {
		if c.admit(name(entry)) {
			return answer, true
		}
		return refusal(entry, c.rules.refusal()), false
	}
}

// serveAdmitted serves what split left of req, and adds the refusals to the
// list of the response that answers points to.
func serveAdmitted[R kmsg.Response, A any](c *call, req kmsg.Request, admitted int, refusals []A, answers func(R) *[]A) error {
	if len(refusals) == 0 {
		return c.forward(req)
	}
	resp := req.ResponseKind().(R)
	if admitted > 0 {
		var err error
		if resp, err = ask[R](c.ask, req); err != nil {
			return err
		}
	}
	*answers(resp) = append(*answers(resp), refusals...)
	return c.reply(resp)
}

// each maps a list.
func each[T, A any](entries []T, answer func(T) A) []A {
	answers := make([]A, len(entries))
	for i, entry := range entries {
		answers[i] = answer(entry)
	}
	return answers
}

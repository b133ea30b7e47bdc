package proxy_test

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	kt "github.com/topicgate/topicgate/internal/kafkatest"
)

func ranges(resp *kmsg.ApiVersionsResponse) (text string) {
	for _, k := range resp.ApiKeys {
		text += fmt.Sprintf("%d:%d-%d ", k.ApiKey, k.MinVersion, k.MaxVersion)
	}
	return text
}

func TestApiVersionsLowersMaximumsAndKeepsMinimums(t *testing.T) {
	g, broker := startWithBroker(t)
	broker.HandleKey(kmsg.ApiVersions, func(r kt.Request) kmsg.Response {
		return &kmsg.ApiVersionsResponse{Version: r.GetVersion(), ApiKeys: []kmsg.ApiVersionsResponseApiKey{
			{ApiKey: 0, MaxVersion: 99}, {ApiKey: 1, MinVersion: 4, MaxVersion: 11}, {ApiKey: 3, MaxVersion: 13},
			{ApiKey: 8, MinVersion: 10, MaxVersion: 11}, {ApiKey: 17, MaxVersion: 1}, {ApiKey: 60, MaxVersion: 2}, {ApiKey: 10000},
		}}
	})
	for version := range int16(5) {
		resp := kt.Do[*kmsg.ApiVersionsResponse](g.dial(), &kmsg.ApiVersionsRequest{Version: version})
		equal(t, "the ranges", ranges(resp), "0:0-8 1:4-11 3:0-9 17:0-1 ")
	}
}

func TestAFutureApiVersionsIsAnsweredInVersionZero(t *testing.T) {
	g, broker := startWithBroker(t)
	broker.HandleKey(kmsg.ApiVersions, func(r kt.Request) kmsg.Response {
		if r.GetVersion() <= 2 {
			return broker.Answer(r)
		}
		return &kmsg.ApiVersionsResponse{ErrorCode: 35, ApiKeys: []kmsg.ApiVersionsResponseApiKey{{ApiKey: 18, MaxVersion: 2}}}
	})
	client := g.dial()
	for version, want := range map[int16]string{99: "18:0-4 ", 3: "18:0-2 "} { // too new for the proxy, for the broker
		correlation := client.Send(&kmsg.ApiVersionsRequest{Version: version})
		resp := client.Receive(&kmsg.ApiVersionsRequest{}, correlation).(*kmsg.ApiVersionsResponse)
		equal(t, "the error code", resp.ErrorCode, 35)
		equal(t, "the range", ranges(resp), want)
	}
	equal(t, "the error code on a second try", kt.Do[*kmsg.ApiVersionsResponse](client, &kmsg.ApiVersionsRequest{Version: 2}).ErrorCode, 0)
}

func TestAFlexibleAcksZeroProduceIsRefusedNotMisread(t *testing.T) {
	g, broker := startWithBroker(t)
	client := g.dial()
	client.Send(kt.Produce(9, 0, nil, dml0))
	client.ExpectClose()
	g.awaitWarning("serves Produce v0-8, not v9")
	equal(t, "requests upstream", len(broker.TakeRequests()), 0)
}

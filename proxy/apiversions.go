package proxy

import (
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// apiVersions advertises what both the broker and the table have. Minimums
// stay the broker's: librdkafka reads them as features, and gives up
// compression or SASL if they are raised.
func (c *call) apiVersions(req *kmsg.ApiVersionsRequest) error {
	c.software = strings.TrimSpace(clip(req.ClientSoftwareName + " " + req.ClientSoftwareVersion))
	resp, err := ask[*kmsg.ApiVersionsResponse](c.ask, req)
	if err != nil {
		return err
	}
	offered := resp.ApiKeys
	resp.ApiKeys = nil
	for _, key := range offered {
		if row := c.server.apis.row(key.ApiKey); row != nil && key.MinVersion <= row.max && key.MaxVersion >= row.min {
			key.MaxVersion = min(key.MaxVersion, row.max)
			resp.ApiKeys = append(resp.ApiKeys, key)
		}
	}
	return c.reply(resp)
}

// rejectVersion answers an ApiVersions from the future as a broker does: in
// version 0, with the range to try again in.
func (c *call) rejectVersion() error {
	if _, err := c.takeRequest(); err != nil {
		return err
	}
	row := c.server.apis.row(c.key)
	return c.reply(&kmsg.ApiVersionsResponse{
		ErrorCode: kerr.UnsupportedVersion.Code,
		ApiKeys:   []kmsg.ApiVersionsResponseApiKey{{ApiKey: c.key, MinVersion: row.min, MaxVersion: row.max}},
	})
}

// isVersionRejection recognises a broker's own such answer.
func isVersionRejection(req kmsg.Request, body []byte) bool {
	return req.Key() == kmsg.ApiVersions.Int16() && len(body) >= 2 && int16At(body, 0) == kerr.UnsupportedVersion.Code
}

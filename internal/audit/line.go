package audit

import (
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/topicgate/topicgate/internal/logging"
	"github.com/topicgate/topicgate/policy"
	"github.com/topicgate/topicgate/proxy"
)

// FormatVersion is the value of the "audit" field that marks each line.
const FormatVersion = 1

// Overflow is the reason of a line that counts events which got no line of their own.
const Overflow policy.Reason = "overflow"

// Line is one line of the audit log. Users store these and script against
// them: fields may be added, never renamed or removed.
type Line struct {
	Audit          int           `json:"audit"`
	Time           time.Time     `json:"ts"`
	FirstTime      time.Time     `json:"first_ts,omitzero"` // on a line that folds repeats
	Verdict        proxy.Verdict `json:"verdict"`
	Reason         policy.Reason `json:"reason"`
	Topic          *string       `json:"topic,omitempty"`
	API            string        `json:"api,omitempty"`
	APIVersion     int16         `json:"api_version"`
	AutoCreate     bool          `json:"auto_create"`
	Count          int64         `json:"count"`
	ClientID       string        `json:"client_id"`
	ClientSoftware string        `json:"client_software,omitempty"`
	ClientAddr     string        `json:"client_addr,omitempty"`
	Pod            string        `json:"pod"`
	Policy         string        `json:"policy,omitempty"`
	Expected       string        `json:"expected,omitempty"`
	Actual         string        `json:"actual,omitempty"`
	Setting        string        `json:"setting,omitempty"`
	Hint           string        `json:"hint,omitempty"`
}

func newLine(e proxy.Event, pod string) Line {
	line := Line{
		Audit: FormatVersion, Time: e.Time, Verdict: e.Verdict, Reason: e.Reason,
		API: e.API, APIVersion: e.APIVersion, AutoCreate: e.AutoCreate, Count: 1,
		ClientID: e.ClientID, ClientSoftware: e.ClientSoftware, ClientAddr: e.ClientAddr, Pod: pod,
		Policy: e.Policy, Expected: e.Expected, Actual: e.Actual, Setting: e.Setting, Hint: e.Hint,
	}
	if e.Reason != proxy.UnsupportedRequest {
		line.Topic = new(e.Topic)
	}
	return line
}

// The encoder is used bare: a zap logger would add levels and sampling, and
// hide write errors.
var encoder = zapcore.NewJSONEncoder(zapcore.EncoderConfig{EncodeTime: logging.EncodeTime})

func (l *Line) encode() ([]byte, error) {
	buf, err := encoder.EncodeEntry(zapcore.Entry{}, []zap.Field{zap.Inline(l)})
	if err != nil {
		return nil, err
	}
	defer buf.Free()
	return logging.EscapeJSON(buf.Bytes()), nil
}

// MarshalLogObject writes the fields in the order in which people read them.
func (l *Line) MarshalLogObject(enc zapcore.ObjectEncoder) error {
	optional := func(key, value string) {
		if value != "" {
			enc.AddString(key, value)
		}
	}
	enc.AddInt("audit", l.Audit)
	enc.AddTime("ts", l.Time)
	if !l.FirstTime.IsZero() {
		enc.AddTime("first_ts", l.FirstTime)
	}
	enc.AddString("verdict", string(l.Verdict))
	enc.AddString("reason", string(l.Reason))
	if l.Topic != nil {
		enc.AddString("topic", *l.Topic)
	}
	if l.Reason != Overflow {
		enc.AddString("api", l.API)
		enc.AddInt16("api_version", l.APIVersion)
		enc.AddBool("auto_create", l.AutoCreate)
	}
	enc.AddInt64("count", l.Count)
	if l.Reason != Overflow {
		enc.AddString("client_id", l.ClientID)
	}
	optional("client_software", l.ClientSoftware)
	optional("client_addr", l.ClientAddr)
	enc.AddString("pod", l.Pod)
	optional("policy", l.Policy)
	optional("expected", l.Expected)
	optional("actual", l.Actual)
	optional("setting", l.Setting)
	optional("hint", l.Hint)
	return nil
}

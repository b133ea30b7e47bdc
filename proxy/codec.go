package proxy

import (
	"encoding/binary"
	"reflect"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// responseHeaderLen covers the size and the correlation id.
const responseHeaderLen = sizeLen + 4

// decodeRequest reads the body of a request, after the client id.
//
// Only what is decoded here is encoded again and forwarded. Trailing bytes and
// unknown tags, which a broker ignores and some clients send, end here.
func decodeRequest(h header, body []byte, limits *Limits) (kmsg.Request, error) {
	req := kmsg.RequestForKey(h.key)
	req.SetVersion(h.version)
	if err := readMessage(req, req.IsFlexible(), body); err != nil {
		return nil, clientFault(malformed, "a %s v%d request cannot be decoded: %w", kmsg.NameForKey(h.key), h.version, err)
	}
	var count tally
	count.scrub(reflect.ValueOf(req).Elem())
	return req, count.check(limits)
}

func readMessage(into interface{ ReadFrom([]byte) error }, headerTags bool, data []byte) error {
	r := kbin.Reader{Src: data}
	if headerTags {
		kmsg.SkipTags(&r)
	}
	if err := r.Complete(); err != nil {
		return err
	}
	return into.ReadFrom(r.Src)
}

var tagsType = reflect.TypeFor[kmsg.Tags]()

// scrub drops the unknown tags of a decoded message and counts its lists. It
// goes by reflection so that no API, however new its row, is left out.
func (t *tally) scrub(message reflect.Value) {
	if message.Type() == tagsType {
		message.SetZero()
		return
	}
	for i := range message.NumField() {
		switch field := message.Field(i); {
		case field.Kind() == reflect.Struct:
			t.scrub(field)
		case field.Kind() == reflect.Slice && field.Len() > 0 && field.Type().Elem().Kind() != reflect.Uint8:
			t.scrubList(message.Type().Field(i).Name, field)
		}
	}
}

func (t *tally) scrubList(name string, list reflect.Value) {
	switch name {
	case "Topics", "TopicNames", "ForgottenTopics", "Resources":
		t.topics += list.Len()
	default:
		t.partitions += list.Len()
	}
	if list.Type().Elem().Kind() == reflect.Struct {
		for i := range list.Len() {
			t.scrub(list.Index(i))
		}
	}
}

func encodeRequest(formatter *kmsg.RequestFormatter, req kmsg.Request, correlation int32) ([]byte, error) {
	data := formatter.AppendRequest(make([]byte, 0, 256), req, correlation)
	if data == nil {
		return nil, overlongString(req.Key())
	}
	return data, nil
}

func encodeResponse(resp kmsg.Response, correlation int32) ([]byte, error) {
	data := kbin.AppendInt32(make([]byte, sizeLen, 256), correlation)
	if hasHeaderTags(resp) {
		data = append(data, 0)
	}
	if data = resp.AppendTo(data); data == nil {
		return nil, overlongString(resp.Key())
	}
	binary.BigEndian.PutUint32(data, uint32(len(data)-sizeLen))
	return data, nil
}

func overlongString(key int16) error {
	return clientFault(malformed, "a %s request holds a string of more than 32767 bytes", kmsg.NameForKey(key))
}

// decodeResponse reads the whole frame that answers req.
func decodeResponse(req kmsg.Request, data []byte) (kmsg.Response, error) {
	resp, body := req.ResponseKind(), data[responseHeaderLen:]
	if isVersionRejection(req, body) {
		resp.SetVersion(0)
	}
	if err := readMessage(resp, hasHeaderTags(resp), body); err != nil {
		return nil, brokerFault(malformed, "the broker's %s v%d response cannot be decoded: %w",
			kmsg.NameForKey(req.Key()), req.GetVersion(), err)
	}
	return resp, nil
}

// hasHeaderTags leaves out ApiVersions, whose header must be readable before
// any version is agreed.
func hasHeaderTags(resp kmsg.Response) bool {
	return resp.IsFlexible() && resp.Key() != kmsg.ApiVersions.Int16()
}

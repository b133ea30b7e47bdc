package e2e

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// diffResponses compares every field, and tells null from empty. It overlooks only what Kafka leaves open:
// the order of topics and partitions, and the wording of messages. It changes its arguments.
func diffResponses(want, got kmsg.Response) string {
	walkFields(reflect.ValueOf(want), normalize)
	walkFields(reflect.ValueOf(got), normalize)
	return cmp.Diff(want, got, cmp.AllowUnexported(kmsg.Tags{}))
}

func normalize(name string, field reflect.Value) {
	switch name {
	case "ErrorMessage":
		if !field.IsNil() {
			field.Elem().SetString("some text")
		}
	case "Topics", "Partitions", "Resources":
		sortEntries(field)
	}
}

func sortEntries(list reflect.Value) {
	var entries []reflect.Value
	for i := range list.Len() {
		entries = append(entries, reflect.ValueOf(list.Index(i).Interface())) // a copy
	}
	slices.SortFunc(entries, func(a, b reflect.Value) int { return strings.Compare(identity(a), identity(b)) })
	for i, entry := range entries {
		list.Index(i).Set(entry)
	}
}

func identity(entry reflect.Value) string {
	for _, name := range []string{"Topic", "Partition", "ResourceName"} {
		if field := entry.FieldByName(name); field.IsValid() {
			return fmt.Sprint(reflect.Indirect(field))
		}
	}
	panic(fmt.Sprintf("%v has no field to sort by", entry.Type()))
}

// errorCodes returns the codes at every level of a response.
func errorCodes(response kmsg.Response) (codes []int16) {
	walkFields(reflect.ValueOf(response), func(name string, field reflect.Value) {
		if name == "ErrorCode" {
			codes = append(codes, int16(field.Int()))
		}
	})
	return codes
}

// walkFields visits the exported fields of all structs in a value.
func walkFields(value reflect.Value, visit func(name string, field reflect.Value)) {
	switch value = reflect.Indirect(value); value.Kind() {
	case reflect.Slice:
		for i := range value.Len() {
			walkFields(value.Index(i), visit)
		}
	case reflect.Struct:
		for info, field := range value.Fields() {
			if info.IsExported() {
				visit(info.Name, field)
				walkFields(field, visit)
			}
		}
	}
}

func TestDiffResponsesOverlooksOnlyOrderAndWording(t *testing.T) {
	configs := func(message *string, names ...string) kmsg.Response {
		return &kmsg.DescribeConfigsResponse{Resources: each(names, func(name string) kmsg.DescribeConfigsResponseResource {
			return kmsg.DescribeConfigsResponseResource{ResourceName: name, ErrorMessage: message}
		})}
	}
	records := func(batches []byte) kmsg.Response {
		return &kmsg.FetchResponse{Topics: []kmsg.FetchResponseTopic{{
			Partitions: []kmsg.FetchResponseTopicPartition{{RecordBatches: batches}},
		}}}
	}
	assert.Empty(t, diffResponses(configs(new("no"), "a", "b"), configs(new("never"), "b", "a")))
	assert.NotEmpty(t, diffResponses(configs(nil, "a"), configs(new(""), "a")))
	assert.NotEmpty(t, diffResponses(configs(nil, "a", "b"), configs(nil, "a", "a")))
	assert.NotEmpty(t, diffResponses(records(nil), records([]byte{})))
}

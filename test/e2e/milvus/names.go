package milvus

import (
	"strconv"

	"github.com/milvus-io/milvus/pkg/v2/util/paramtable"
)

// Names are the topic names that a Milvus takes from its settings.
type Names struct {
	DML                 []string
	TimeTick, Replicate string
	PreCreatedTimeTick  string // empty unless it is set and in force
}

// ConfigDir is a setting for Start: the directory with milvus.yaml, default.yaml and user.yaml.
func ConfigDir(dir string) string { return "MILVUSCONF=" + dir }

// Names returns what Milvus's paramtable makes of the client's files.
func (c *Client) Names() (Names, error) { return call[Names](c, "Names", struct{}{}) }

// Every value is paramtable's. Only the choice of pool and its numbering are repeated here:
// Milvus does those in an internal package, which cannot be imported.
func (s *service) Names(_ struct{}, names *Names) error {
	common := &paramtable.Get().CommonCfg
	names.TimeTick, names.Replicate = common.DataCoordTimeTick.GetValue(), common.ReplicateMsgChannel.GetValue()
	if common.PreCreatedTopicEnabled.GetAsBool() {
		names.DML, names.PreCreatedTimeTick = common.TopicNames.GetAsStrings(), common.TimeTicker.GetValue()
		return nil
	}
	for i := range paramtable.Get().RootCoordCfg.DmlChannelNum.GetAsInt() {
		names.DML = append(names.DML, common.RootCoordDml.GetValue()+"_"+strconv.Itoa(i))
	}
	return nil
}

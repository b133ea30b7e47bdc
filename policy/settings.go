package policy

import "fmt"

// The settings that decisions and errors point to, as topicgate's
// configuration spells them.
const (
	SettingVersion            = "milvus.version"
	SettingCluster            = "milvus.cluster"
	SettingDMLChannels        = "milvus.dml_channels"
	SettingDMLName            = "milvus.dml_name"
	SettingDeltaName          = "milvus.delta_name"
	SettingTimeTickName       = "milvus.timetick_name"
	SettingReplicateName      = "milvus.replicate_name"
	SettingTimeTickByRPC      = "milvus.timetick_by_rpc"
	SettingPreCreated         = "milvus.pre_created_topics"
	SettingPreCreatedTimeTick = "milvus.pre_created_timetick"
	SettingAllow              = "policy.allow"
	SettingAllowPatterns      = "policy.allow_patterns"
	SettingDeny               = "policy.deny"
)

// SettingError reports a value that no policy can be built from.
type SettingError struct {
	Setting  string
	Value    string
	Expected string
}

func (e *SettingError) Error() string {
	return fmt.Sprintf("%s is %q: expected %s", e.Setting, e.Value, e.Expected)
}

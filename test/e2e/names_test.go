package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/topicgate/topicgate/test/e2e/milvus"
	"github.com/topicgate/topicgate/test/e2e/rig"
)

// milvusFiles are the texts of milvus.yaml, default.yaml and user.yaml, as far as a Milvus has them.
type milvusFiles []string

// shipped spells out the defaults, as the milvus.yaml of a release does.
const shipped = `
msgChannel:
  chanNamePrefix:
    cluster: by-dev
    rootCoordDml: rootcoord-dml
    replicateMsg: replicate-msg
    dataCoordTimeTick: datacoord-timetick-channel
rootCoord:
  dmlChannelNum: 16
common:
  preCreatedTopic:
    enabled: false
    names: [placeholder1, placeholder2]
    timeticker: placeholder-tick
`

func TestPlanHasTheNamesThatMilvusComputes(t *testing.T) {
	t.Parallel()
	for name, files := range map[string]milvusFiles{
		"comments only": {"# nothing yet\n"},
		"shipped":       {shipped},
		"legacy keys": {`
common:
  chanNamePrefix: {cluster: old, rootCoordDml: dml, dataCoordTimeTick: tick, replicateMsg: cdc}
rootCoord: {dmlChannelNum: 3}`},
		"a legacy key beats a spelled-out default": {shipped, "common: {chanNamePrefix: {cluster: old}}"},
		"a new key beats a later legacy one":       {"msgChannel: {chanNamePrefix: {cluster: new}}", "common: {chanNamePrefix: {cluster: old}}"},
		"flat keys":                                {shipped, "msgChannel.chanNamePrefix.cluster: flat\nrootCoord.dmlChannelNum: 2"},
		"any case and separator":                   {shipped, "MSG_CHANNEL/chan_name_prefix.CLUSTER: odd\nrootcoorddmlchannelnum: '05'"},
		"mixed keys in three files": {shipped, `
msgChannel.chanNamePrefix: {cluster: second, replicateMsg: cdc}
common: {chanNamePrefix.rootCoordDml: dml}
rootCoord: {dmlChannelNum: 4}`, `
msgChannel: {chanNamePrefix.cluster: third}
common.chanNamePrefix.dataCoordTimeTick: tick`},
		"a repeated section replaces the first": {shipped, `
rootCoord: {dmlChannelNum: 2}
msgChannel: {chanNamePrefix: {cluster: first, rootCoordDml: lost}}
rootCoord: {port: 53100}
msgChannel: {chanNamePrefix: {cluster: second}}`, "# nothing yet\n"},
		"a repeated key":         {"rootCoord:\n  dmlChannelNum: 2\n  dmlChannelNum: 3"},
		"an empty later section": {"msgChannel.chanNamePrefix.cluster: kept", "msgChannel:\n  chanNamePrefix:\n"},
		"scalars that are not text": {`
msgChannel: {chanNamePrefix: {cluster: 010, rootCoordDml: 2.10, replicateMsg: yes}}
rootCoord: {dmlChannelNum: 0x3}`},
		"an anchor and a merge": {"base: &base {cluster: merged}\nmsgChannel: {chanNamePrefix: {<<: *base, rootCoordDml: dml}}"},
		"pre-created list":      {shipped, "common: {preCreatedTopic: {enabled: true, names: [one, ' two', 3], timeticker: tick}}"},
		"pre-created string": {`
common.preCreatedTopic.enabled: "True"
common.preCreatedTopic.names: "one , two,three"
common.chanNamePrefix.cluster: old`},
		"pre-created switched on in a later file":   {shipped, "common.preCreatedTopic.enabled: on"},
		"pre-created with a switch that is no bool": {shipped, "common.preCreatedTopic.enabled: 'yes'"},
	} {
		t.Run(name, func(t *testing.T) {
			client, plan := readByBoth(t, files)
			names, err := client.Names()
			require.NoError(t, err)
			require.NotEmpty(t, names.DML)
			want := append(names.DML, names.TimeTick, names.Replicate)
			if names.PreCreatedTimeTick != "" {
				want = append(want, names.PreCreatedTimeTick)
			}

			require.NoError(t, plan.Err())
			require.ElementsMatch(t, want, strings.Fields(plan.Stdout))
		})
	}
}

func TestPlanRefusesWhatMilvusPanicsOn(t *testing.T) {
	t.Parallel()
	const key = "msgChannel.chanNamePrefix.cluster"
	for _, value := range []string{`""`, "null", "eu-partition"} {
		t.Run(value, func(t *testing.T) {
			client, plan := readByBoth(t, milvusFiles{shipped, key + ": " + value})
			_, err := client.Names()
			require.Error(t, err)
			client.Log().Await(t, "panic: ")

			require.Equal(t, exitBadUsage, plan.Code)
			require.Contains(t, plan.Stderr, key)
			require.Contains(t, plan.Stderr, "default.yaml")
		})
	}
}

func readByBoth(t *testing.T, files milvusFiles) (client *milvus.Client, plan rig.Result) {
	t.Helper()
	dir, paths := files.write(t)
	// This release uses every kind of topic that the linked paramtable has a name for.
	release := rig.Settings{"milvus.version": "2.4", "milvus.timetick_by_rpc": false}
	client = milvus.Start(t, "", rig.Nobody, milvus.ConfigDir(dir))
	return client, rig.Topicgate(t, release, "plan", "--milvus-config", strings.Join(paths, ","), "--format", "names")
}

func (files milvusFiles) write(t *testing.T) (dir string, paths []string) {
	t.Helper()
	dir = t.TempDir()
	for i, name := range []string{"milvus.yaml", "default.yaml", "user.yaml"}[:len(files)] {
		paths = append(paths, filepath.Join(dir, name))
		require.NoError(t, os.WriteFile(paths[i], []byte(files[i]), 0o600))
	}
	return dir, paths
}

// Package buildinfo tells which build of topicgate this is.
package buildinfo

import (
	"cmp"
	"runtime"
	"runtime/debug"
)

// Release builds stamp these with -ldflags -X.
var version, commit string

// Info identifies a build.
type Info struct {
	Version string `json:"version"`
	Commit  string `json:"commit"`
	Go      string `json:"go"`
}

// Get prefers the stamps to what the Go toolchain recorded.
func Get() Info {
	info := Info{Version: version, Commit: commit, Go: runtime.Version()}
	if build, ok := debug.ReadBuildInfo(); ok {
		if build.Main.Version != "(devel)" {
			info.Version = cmp.Or(info.Version, build.Main.Version)
		}
		for _, setting := range build.Settings {
			if setting.Key == "vcs.revision" {
				info.Commit = cmp.Or(info.Commit, setting.Value[:min(12, len(setting.Value))])
			}
		}
	}
	info.Version, info.Commit = cmp.Or(info.Version, "dev"), cmp.Or(info.Commit, "unknown")
	return info
}

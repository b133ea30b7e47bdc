package main

import (
	"os"
	"runtime/debug"

	"github.com/topicgate/topicgate/proxy"
)

// bytesPerConnection is about what an idle one holds.
const bytesPerConnection = 16 << 10

// tuneRuntime leaves alone what the environment sets.
func tuneRuntime(limits proxy.Limits) {
	if os.Getenv("GOMEMLIMIT") == "" {
		// Left to itself the collector lets a heap of full budgets double.
		debug.SetMemoryLimit(int64(2*limits.BufferedBytes + limits.Connections*bytesPerConnection))
	}
}

package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/topicgate/topicgate/proxy"
)

const (
	// maxThreads carry far more than a Milvus pod sends. One for each core of a
	// large node would only cost memory.
	maxThreads = 2
	// bytesPerConnection is about what an idle one holds.
	bytesPerConnection = 16 << 10
)

// tuneRuntime leaves alone what the environment sets.
func tuneRuntime(limits proxy.Limits) {
	if os.Getenv("GOMAXPROCS") == "" && runtime.GOMAXPROCS(0) > maxThreads {
		runtime.GOMAXPROCS(maxThreads)
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50) // writes allocate nothing, so a tight heap is cheap
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		// Garbage must not pile up on top of full budgets.
		debug.SetMemoryLimit(int64(2*limits.BufferedBytes + limits.Connections*bytesPerConnection))
	}
}

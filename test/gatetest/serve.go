package gatetest

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/topicgate/topicgate/internal/kafkatest"
)

// portsPerGate leaves room for broker ids 0 to 3.
const portsPerGate = 4

var portTurn atomic.Int32

// Gate is a running "topicgate serve".
type Gate struct {
	*exec.Cmd
	// Addr and Admin are the addresses that it bound.
	Addr, Admin string
	// Audit is its standard output, and Log its standard error.
	Audit, Log Output

	t      testing.TB
	exited chan struct{}
}

// Serve starts the sidecar on free ports and waits until it is ready.
func Serve(t testing.TB, args ...string) *Gate {
	t.Helper()
	g := Prepare(t, args...).Launch()
	g.AwaitReady()
	return g
}

// Prepare returns a sidecar whose Cmd can still be changed before Launch.
func Prepare(t testing.TB, args ...string) *Gate {
	g := &Gate{t: t, exited: make(chan struct{})}
	g.Cmd = Command(append([]string{"serve", "--listen=127.0.0.1:0", "--admin=127.0.0.1:0"}, args...)...)
	g.Env = append(os.Environ(), "POD_NAME=milvus-0", "TOPICGATE_LISTEN_BROKER_PORT_BASE="+strconv.Itoa(FreePort(t)))
	g.Stdout, g.Stderr = &g.Audit, &g.Log
	return g
}

// Launch starts the process and waits until it listens.
func (g *Gate) Launch() *Gate {
	g.t.Helper()
	if err := g.Start(); err != nil {
		g.t.Fatal(err)
	}
	go func() { _ = g.Wait(); close(g.exited) }()
	g.t.Cleanup(func() {
		_ = g.Process.Kill()
		<-g.exited
		if log := g.Log.String(); g.t.Failed() {
			g.t.Logf("topicgate's log:\n%s", log[max(0, len(log)-4000):])
		}
	})
	line := g.AwaitLog(`"listening"`)
	g.Addr, g.Admin = line["address"].(string), line["admin"].(string)
	return g
}

// FreePort returns the first of a few free ports. It looks below the ephemeral
// range, where no connection takes one by chance.
func FreePort(t testing.TB) int {
search:
	for range 100 {
		base := 10000 + (os.Getpid()*97+int(portTurn.Add(1)))%2000*portsPerGate
		for port := base; port < base+portsPerGate; port++ {
			listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
			if err != nil {
				continue search
			}
			_ = listener.Close()
		}
		return base
	}
	t.Fatal("found no free ports")
	return 0
}

// AwaitReady waits for /readyz.
func (g *Gate) AwaitReady() {
	g.t.Helper()
	kafkatest.Eventually(g.t, "/readyz", func() bool { code, _ := g.Get("/readyz"); return code == http.StatusOK })
}

// AwaitLog returns the first diagnostic line that holds text.
func (g *Gate) AwaitLog(text string) map[string]any { g.t.Helper(); return g.await(&g.Log, text) }

// AwaitAudit returns the first audit line that holds text.
func (g *Gate) AwaitAudit(text string) map[string]any { g.t.Helper(); return g.await(&g.Audit, text) }

func (g *Gate) await(in *Output, text string) map[string]any {
	g.t.Helper()
	kafkatest.Eventually(g.t, "a line with "+text, func() bool { return len(in.Lines(text)) > 0 })
	return in.Lines(text)[0]
}

// Get fetches an admin route.
func (g *Gate) Get(path string) (code int, body string) {
	g.t.Helper()
	client := http.Client{Timeout: kafkatest.Patience, Transport: &http.Transport{DisableKeepAlives: true}}
	resp, err := client.Get("http://" + g.Admin + path)
	if err != nil {
		g.t.Fatal(err)
	}
	defer func() { _ = resp.Body.Close() }()
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		g.t.Fatal(err)
	}
	return resp.StatusCode, string(data)
}

// Dial connects to the bootstrap port.
func (g *Gate) Dial() *kafkatest.Client { g.t.Helper(); return kafkatest.Dial(g.t, g.Addr) }

// Signal sends the process a signal.
func (g *Gate) Signal(signal os.Signal) {
	g.t.Helper()
	if err := g.Process.Signal(signal); err != nil {
		g.t.Fatal(err)
	}
}

// AwaitExit returns the exit code.
func (g *Gate) AwaitExit() int {
	g.t.Helper()
	select {
	case <-g.exited:
	case <-time.After(kafkatest.Patience):
		g.t.Fatal("topicgate does not exit")
	}
	return g.ProcessState.ExitCode()
}

// Stop sends SIGTERM and expects exit code 0.
func (g *Gate) Stop() {
	g.t.Helper()
	g.Signal(syscall.SIGTERM)
	if code := g.AwaitExit(); code != 0 {
		g.t.Errorf("exit code %d after SIGTERM", code)
	}
}

//go:build deploy && linux

package deploy

import (
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
)

func TestImage(t *testing.T) {
	useOwnStorage(t)
	makeStandIn(t)
	for arch, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		t.Run(arch, func(t *testing.T) {
			c := buildImage(t, arch)
			expect(t, c.image, object{"architecture": arch, "config/User": "65532:65532"})
			checkContents(t, c, machine)
			if arch == runtime.GOARCH {
				checkVersion(t, c)
				checkServing(t, c)
			}
		})
	}
}

func checkContents(t *testing.T, c container, machine elf.Machine) {
	var files []string
	check(t, fs.WalkDir(os.DirFS(c.root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, "/"+path)
		}
		return err
	}))
	if want := []string{certificates, "/topicgate"}; !slices.Equal(files, want) {
		t.Errorf("the image holds %v, want only %v", files, want)
	}

	binary, err := elf.Open(c.root + "/topicgate")
	check(t, err)
	defer func() { _ = binary.Close() }()
	if binary.Machine != machine {
		t.Errorf("the binary is for %v, want %v", binary.Machine, machine)
	}
	if binary.Section(".interp") != nil {
		t.Error("the binary is not static")
	}
}

func checkVersion(t *testing.T, c container) {
	if got := run(t, "buildah", "run", c.name, "/topicgate", "version"); !strings.HasPrefix(got, "topicgate v1.2.3 (commit 0123456789ab,") {
		t.Errorf("the version is %q", got)
	}
}

// checkServing runs the image's own command and health check, as its user.
func checkServing(t *testing.T, c container) {
	kafka, err := kfake.NewCluster(kfake.NumBrokers(1))
	check(t, err)
	defer kafka.Close()
	admin := "TOPICGATE_ADMIN_ADDRESS=127.0.0.1:" + freePort(t)
	inContainer := []string{"run", "--env", admin, c.name}
	healthCheck := slices.Concat(inContainer, c.command("Healthcheck/Test")[1:])
	if _, err := output("", "buildah", healthCheck...); err == nil || !strings.Contains(err.Error(), "is not ready") {
		t.Errorf("with nothing serving, the health check gave %v", err)
	}

	// buildah cannot make a root read-only, so this enters it by hand.
	const readOnly = `mount --bind -o ro "$0" "$0" && exec chroot "$@"`
	serve := start(t, "env", slices.Concat([]string{
		admin, "TOPICGATE_KAFKA_BROKERS=" + kafka.ListenAddrs()[0],
		"TOPICGATE_LISTEN_ADDRESS=127.0.0.1:" + freePort(t), "TOPICGATE_LISTEN_BROKER_PORTS=0=" + freePort(t),
		"unshare", "--mount", "sh", "-c", readOnly, c.root, "--userspec", at(c.image, "config/User").(string), c.root,
	}, c.command("Entrypoint"), c.command("Cmd"))...)
	run(t, "buildah", append(inContainer, "/topicgate", "wait", "--timeout", "30s")...)
	run(t, "buildah", healthCheck...)

	process := fmt.Sprint("/proc/", serve.Process.Pid)
	if status := read(t, process+"/status"); !strings.Contains(status, "Uid:\t65532\t65532") {
		t.Errorf("it does not run as the image's user:\n%s", status)
	}
	if err := os.Mkdir(process+"/root/written", 0o700); !errors.Is(err, syscall.EROFS) {
		t.Errorf("a write to its root gave %v", err)
	}
	check(t, serve.Process.Signal(syscall.SIGTERM))
	check(t, serve.Wait())
}

//go:build deploy && linux

package deploy

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const (
	certificates = "/etc/ssl/certs/ca-certificates.crt"
	standIn      = "localhost/go-stand-in"
)

// useOwnStorage lets buildah work with no daemon and no container runtime, and leave nothing behind.
func useOwnStorage(t *testing.T) {
	dir := t.TempDir()
	settings := "[storage]\ndriver = 'vfs'\ngraphroot = '" + dir + "/root'\nrunroot = '" + dir + "/run'\n"
	check(t, os.WriteFile(dir+"/storage.conf", []byte(settings), 0o600))
	t.Setenv("CONTAINERS_STORAGE_CONF", dir+"/storage.conf")
	t.Setenv("STORAGE_DRIVER", "vfs")
	t.Setenv("BUILDAH_ISOLATION", "chroot")
}

// makeStandIn replaces the golang image with this machine's toolchain, shell and certificates.
func makeStandIn(t *testing.T) {
	container := run(t, "buildah", "from", "scratch")
	root, goRoot := run(t, "buildah", "mount", container), run(t, "go", "env", "GOROOT")
	libraries := regexp.MustCompile(`/\S+`).FindAllString(run(t, "ldd", "/bin/sh"), -1)
	run(t, "cp", append([]string{"--dereference", "--parents", "--target-directory", root, "/bin/sh", certificates}, libraries...)...)
	run(t, "mkdir", root+"/tmp", root+"/toolchain")
	for _, part := range []string{"VERSION", "go.env", "bin", "lib", "pkg", "src"} {
		run(t, "cp", "--dereference", "--recursive", filepath.Join(goRoot, part), root+"/toolchain")
	}
	run(t, "rm", "-rf", root+"/toolchain/src/cmd") // a third of the files, each copied with every layer
	run(t, "buildah", "config", "--env", "PATH=/toolchain/bin:/bin", "--env", "GOROOT=/toolchain", "--env", "GOPROXY=off",
		"--env", "GOMODCACHE=/modules", "--env", "GOCACHE=/cache", container)
	run(t, "buildah", "commit", "--rm", container, standIn)
}

// A container is one made from the image.
type container struct {
	name, root string
	image      any // the image's configuration
}

// buildImage runs `make image` offline, on this machine's module and build caches.
func buildImage(t *testing.T, arch string) container {
	run(t, "go", "mod", "download")
	image := "localhost/topicgate:" + arch
	run(t, "make", "-C", repository, "image", "IMAGE_BUILDER=buildah", "IMAGE="+image, "VERSION=v1.2.3", "COMMIT=0123456789ab",
		"IMAGE_FLAGS="+strings.Join([]string{
			"--pull-never --platform linux/" + arch, "--build-arg BUILD_IMAGE=" + standIn,
			"--volume " + run(t, "go", "env", "GOMODCACHE") + ":/modules", "--volume " + run(t, "go", "env", "GOCACHE") + ":/cache",
		}, " "))
	name := run(t, "buildah", "from", "--pull-never", image)
	return container{name, run(t, "buildah", "mount", name), at(documents(t, run(t, "buildah", "inspect", "--type", "image", image))[0], "Docker")}
}

// command returns a list of words from the image's configuration.
func (c container) command(path string) (words []string) {
	for _, word := range entries(at(c.image, "config/"+path)) {
		words = append(words, word.(string))
	}
	return words
}

package rig

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
)

// KafkaVersion is the release that a cluster runs unless its Options name another.
const KafkaVersion = "4.4.0"

const copyDependencies = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"

//go:embed pom.xml
var pom []byte

// jvmFlags trade peak speed for a quick start and little memory.
var jvmFlags = []string{
	"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xms128m", "-Xmx512m",
	"-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
}

// A release is a directory with the jars of one Kafka version: the broker and the command-line tools.
type release string

var fetching sync.Mutex

// fetchRelease downloads a release, unless an earlier run has.
func fetchRelease(version string) (release, error) {
	fetching.Lock()
	defer fetching.Unlock()
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	// The digest retires a cached directory when the list of jars changes.
	dir := filepath.Join(cache, "topicgate-e2e", fmt.Sprintf("kafka-%s-%.4x", version, sha256.Sum256(pom)))
	if !exists(dir) {
		if err := download(version, dir); err != nil {
			return "", fmt.Errorf("fetching Kafka %s with Maven: %w", version, err)
		}
	}
	return release(dir), nil
}

// download makes dir appear whole or not at all, so an interrupted run leaves no broken cache.
func download(version, dir string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(filepath.Dir(dir), "download-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staging) }()
	if err := os.WriteFile(filepath.Join(staging, "pom.xml"), pom, 0o644); err != nil {
		return err
	}
	jars := filepath.Join(staging, "jars")
	maven := exec.Command("mvn", "--batch-mode", "--quiet", "--strict-checksums", copyDependencies,
		"-Dkafka.version="+version, "-DincludeScope=runtime", "-DoutputDirectory="+jars)
	maven.Dir = staging
	if err := runToEnd(maven); err != nil {
		return err
	}
	if err := os.Rename(jars, dir); err != nil && !exists(dir) { // another run may have been quicker
		return err
	}
	return nil
}

// java returns the command that runs one of the release's main classes.
func (r release) java(class string, args ...string) *exec.Cmd {
	return exec.Command("java", slices.Concat(jvmFlags, []string{"-cp", filepath.Join(string(r), "*"), class}, args)...)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

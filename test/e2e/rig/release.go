package rig

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// KafkaVersion is the release that a cluster runs unless its Options or the environment name another.
const KafkaVersion = "4.4.0"

const versionVariable = "E2E_KAFKA_VERSION"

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

// fetchRelease downloads a release, unless an earlier run has.
func fetchRelease(version string) (release, error) {
	// The digest retires a cached directory when the list of jars changes.
	dir, err := cached(fmt.Sprintf("kafka-%s-%.4x", version, sha256.Sum256(pom)), func(jars string) error {
		project := filepath.Dir(jars)
		if err := os.WriteFile(filepath.Join(project, "pom.xml"), pom, 0o644); err != nil {
			return err
		}
		// Kafka 3 brings a logger of its own, which would compete with the one in the list.
		maven := exec.Command("mvn", "--batch-mode", "--quiet", "--strict-checksums", copyDependencies,
			"-Dkafka.version="+version, "-DincludeScope=runtime", "-DexcludeArtifactIds=slf4j-reload4j", "-DoutputDirectory="+jars)
		maven.Dir = project
		return runToEnd(maven)
	})
	if err != nil {
		return "", fmt.Errorf("fetching Kafka %s with Maven: %w", version, err)
	}
	return release(dir), nil
}

// java returns the command that runs one of the release's main classes.
func (r release) java(class string, args ...string) *exec.Cmd {
	return exec.Command("java", slices.Concat(jvmFlags, []string{"-cp", filepath.Join(string(r), "*"), class}, args)...)
}

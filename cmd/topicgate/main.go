// Command topicgate is a sidecar that lets Milvus use provisioned Kafka topics
// and never create one.
package main

import "os"

func main() {
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

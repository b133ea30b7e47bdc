// Package server tests topicgate between a whole Milvus server and real Apache Kafka.
//
// The server is the one in Zilliz's Python package "milvus". It listens on every interface, so each
// release runs, with its broker and its gate, in a network namespace that has only loopback.
//
// Beside what rig needs, that takes Linux on x86-64, root or unprivileged user namespaces,
// and Python 3.9 to 3.11 with venv: the grpcio that pymilvus 2.2 accepts has no later wheels.
package server

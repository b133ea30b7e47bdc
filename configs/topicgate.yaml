# A sidecar that alone holds the Kafka credentials. docs/settings.md lists every setting.

listen:
  address: 127.0.0.1:19092 # Milvus's kafka.brokerList

kafka:
  brokers: [kafka-0.kafka:9093, kafka-1.kafka:9093]
  tls:
    enabled: true
    ca_file: /etc/topicgate/kafka/ca.crt
  sasl:
    mechanism: SCRAM-SHA-512
    username: milvus
    password_file: /etc/topicgate/kafka/password # read at each login, so it can rotate

milvus:
  version: "2.5" # admits only the topics that this release uses
  cluster: by-dev # pinned here, it beats Milvus's own files
  dml_channels: 16 # never below what Milvus has ever run with: collections keep their channels
  # config_files: [/milvus/configs/default.yaml, /milvus/configs/user.yaml]

policy:
  mode: enforce # audit only logs what enforcing would refuse
  allow: []
  deny: []

audit:
  path: stdout

log:
  level: info
  format: json

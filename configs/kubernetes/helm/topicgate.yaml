# Edits under milvus and policy reach running pods; the others need a restart.

kafka:
  brokers: [kafka-0.kafka:9093, kafka-1.kafka:9093]
  tls:
    enabled: true
    ca_file: /etc/topicgate/kafka/ca.crt # leave it out for a public authority
  sasl:
    mechanism: SCRAM-SHA-512
    username_file: /etc/topicgate/kafka/username
    password_file: /etc/topicgate/kafka/password

milvus:
  version: "2.6"
  cluster: by-dev # the chart's prefix, whatever the release is called
  # Each must exist. With the chart's customConfigMap, list milvus.yaml alone.
  config_files: [/etc/topicgate/milvus/default.yaml, /etc/topicgate/milvus/user.yaml]

policy:
  mode: enforce

shutdown:
  timeout: 5s # Milvus has stopped by then, and the pod's grace period is nearly spent

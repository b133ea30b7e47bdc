# Values for the Milvus Helm chart. Add --set cluster.enabled=false for standalone mode.

# Milvus knows only its sidecar. The brokers and the login are in topicgate.yaml.
externalKafka:
  enabled: true
  brokerList: 127.0.0.1:19092
  securityProtocol: PLAINTEXT

# Left alone, the chart installs Pulsar, and runs standalone mode on another queue.
pulsarv3:
  enabled: false
standalone:
  messageQueue: kafka

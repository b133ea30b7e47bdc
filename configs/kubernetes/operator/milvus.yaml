apiVersion: v1
kind: ConfigMap
metadata:
  name: topicgate
data:
  topicgate.yaml: |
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
      cluster: prod # the Operator takes the Milvus resource's name as the prefix
      config_files: [/etc/topicgate/milvus/user.yaml]

    policy:
      mode: enforce
---
apiVersion: milvus.io/v1beta1
kind: Milvus
metadata:
  name: prod
spec:
  mode: cluster # or standalone
  dependencies:
    # With "kafka", the Operator logs in to the broker list from its own pod, where no sidecar listens,
    # and hands the credentials that it needs for that to Milvus. With "custom" it leaves the queue alone.
    msgStreamType: custom
  config:
    mq:
      type: kafka
    messageQueue: kafka # the Operator then drops the other queues from Milvus's files
    kafka:
      brokerList: 127.0.0.1:19092
      securityProtocol: PLAINTEXT
  components:
    image: milvusdb/milvus:v2.6.15
    volumes:
      - name: topicgate-settings
        configMap: {name: topicgate}
      - name: topicgate-kafka
        secret: {secretName: topicgate-kafka}
    proxy:
      # Not under "sidecars": those start alongside Milvus, and their ports join its Service.
      # Defaults are spelled out, or the Operator sees a change to the pod at every pass.
      initContainers: &topicgate
        - name: topicgate
          image: topicgate:VERSION
          restartPolicy: Always
          env:
            - name: TOPICGATE_CONFIG
              value: /etc/topicgate/settings/topicgate.yaml
            - name: POD_NAME
              valueFrom:
                fieldRef: {apiVersion: v1, fieldPath: metadata.name}
          ports:
            - {name: topicgate, containerPort: 9464, protocol: TCP}
          # Holds Milvus back until Kafka has answered. There is no liveness probe: a restart cuts every write.
          startupProbe:
            httpGet: {path: /readyz, port: 9464, scheme: HTTP}
            periodSeconds: 2
            timeoutSeconds: 2
            successThreshold: 1
            failureThreshold: 150
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 160Mi} # none on CPU: throttling would delay every write
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            runAsGroup: 65532
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          # Whole folders: Kubernetes never updates a subPath mount.
          volumeMounts:
            - {name: topicgate-settings, mountPath: /etc/topicgate/settings, readOnly: true}
            - {name: topicgate-kafka, mountPath: /etc/topicgate/kafka, readOnly: true}
            - {name: milvus-config, mountPath: /etc/topicgate/milvus, readOnly: true}
    mixCoord:
      initContainers: *topicgate
    streamingNode:
      initContainers: *topicgate
    dataNode:
      initContainers: *topicgate
    queryNode:
      initContainers: *topicgate
    standalone:
      initContainers: *topicgate

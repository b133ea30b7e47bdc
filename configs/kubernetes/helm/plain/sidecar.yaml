# An ordinary container, for clusters without native sidecars.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any # the target in kustomization.yaml chooses
spec:
  template:
    spec:
      terminationGracePeriodSeconds: 40 # above shutdown.delay plus shutdown.timeout
      containers:
        - name: topicgate
          image: topicgate:VERSION
          env:
            - name: TOPICGATE_CONFIG
              value: /etc/topicgate/settings/topicgate.yaml
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            # Both containers get SIGTERM at once, and Milvus needs Kafka while it stops.
            - name: TOPICGATE_SHUTDOWN_DELAY
              value: 30s
          ports:
            - {name: topicgate, containerPort: 9464}
          # The kubelet starts containers in order and waits for this hook, so topicgate must come first.
          lifecycle:
            postStart:
              exec:
                command: [/topicgate, wait, --timeout, 5m]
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
      volumes:
        - name: topicgate-settings
          configMap: {name: topicgate}
        - name: topicgate-kafka
          secret: {secretName: topicgate-kafka}

# A native sidecar starts before Milvus and stops after it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any # the target in kustomization.yaml chooses
spec:
  template:
    spec:
      initContainers:
        - name: topicgate
          image: topicgate:VERSION
          restartPolicy: Always
          env:
            - name: TOPICGATE_CONFIG
              value: /etc/topicgate/settings/topicgate.yaml
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
          ports:
            - {name: topicgate, containerPort: 9464}
          # Holds Milvus back until Kafka has answered. There is no liveness probe: a restart cuts every write.
          startupProbe:
            httpGet: {path: /readyz, port: 9464}
            periodSeconds: 2
            timeoutSeconds: 2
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
      volumes:
        - name: topicgate-settings
          configMap: {name: topicgate}
        - name: topicgate-kafka
          secret: {secretName: topicgate-kafka}

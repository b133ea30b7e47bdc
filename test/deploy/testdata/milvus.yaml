# The traits of the Milvus chart's output that the components rely on, or must cope with.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: empty-init-containers
  labels: &proxy {app.kubernetes.io/name: milvus, component: proxy}
spec:
  selector: {matchLabels: *proxy}
  template:
    metadata: {labels: *proxy}
    spec:
      initContainers:
      containers:
        - name: milvus
          image: milvus
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: milvus-config, mountPath: /milvus/configs/user.yaml, subPath: user.yaml}
      volumes:
        - {name: milvus-config, configMap: {name: milvus}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: own-init-container
  labels: &standalone {app.kubernetes.io/name: milvus, component: standalone}
spec:
  selector: {matchLabels: *standalone}
  template:
    metadata: {labels: *standalone}
    spec:
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        - name: tools
          image: tools
          securityContext: &confined {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      containers:
        - {name: milvus, image: milvus, securityContext: *confined}
      volumes:
        - {name: milvus-config, configMap: {name: milvus}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: attu
  labels: &attu {app.kubernetes.io/name: milvus, component: attu}
spec:
  selector: {matchLabels: *attu}
  template:
    metadata: {labels: *attu}
    spec:
      containers:
        - {name: attu, image: attu}

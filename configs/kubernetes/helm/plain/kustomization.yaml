apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

patches:
  - path: sidecar.yaml
    target:
      kind: Deployment
      # Every Deployment that runs Milvus; Attu carries the chart's labels too.
      labelSelector: >-
        app.kubernetes.io/name=milvus,
        component in (standalone, proxy, mixcoord, rootcoord, datacoord, querycoord, indexcoord,
        streamingnode, datanode, querynode, indexnode, cdc)

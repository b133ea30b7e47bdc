apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - milvus.yaml # write it with `helm template`

components:
  - native # or plain, before Kubernetes 1.29

images:
  - name: topicgate
    newName: topicgate # where you pushed the image
    newTag: VERSION

configMapGenerator:
  - name: topicgate
    files: [topicgate.yaml]
    options:
      disableNameSuffixHash: true # a new name at each edit would restart Milvus

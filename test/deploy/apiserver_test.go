//go:build deploy && linux

package deploy

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"
)

// An apiServer is a real kube-apiserver on loopback, as the flags that lead kubectl to it.
type apiServer []string

// startAPIServer also makes the namespace "restricted", which enforces that Pod Security profile.
func startAPIServer(t *testing.T) apiServer {
	t.Helper()
	dir, token, port := t.TempDir(), rand.Text(), freePort(t)
	file := func(name string, data []byte) string {
		check(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
		return filepath.Join(dir, name)
	}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	check(t, err)
	keyFile := file("key", pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))

	etcd, peer := "http://127.0.0.1:"+freePort(t), "http://127.0.0.1:"+freePort(t)
	start(t, "etcd", "--data-dir", dir+"/etcd", "--listen-client-urls", etcd, "--advertise-client-urls", etcd,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)
	start(t, "kube-apiserver", "--etcd-servers", etcd, "--cert-dir", dir, "--secure-port", port,
		"--bind-address", "127.0.0.1", "--advertise-address", "127.0.0.1", "--endpoint-reconciler-type", "none",
		"--service-cluster-ip-range", "10.0.0.0/24", "--token-auth-file", file("tokens", []byte(token+",test,test,system:masters\n")),
		"--service-account-issuer", "test", "--service-account-key-file", keyFile, "--service-account-signing-key-file", keyFile,
		"--disable-admission-plugins", "ServiceAccount") // no controller runs to make the default account

	server := apiServer{
		"--kubeconfig", file("kubeconfig", nil), "--cache-dir", dir, "--server", "https://127.0.0.1:" + port,
		"--certificate-authority", dir + "/apiserver.crt", "--token", token,
	}
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(time.Second) {
		_, err := server.kubectl("", "get", "--raw", "/readyz")
		if err == nil || time.Now().After(deadline) {
			check(t, err)
			break
		}
	}
	_, err = server.kubectl(`
apiVersion: v1
kind: Namespace
metadata: {name: restricted, labels: {pod-security.kubernetes.io/enforce: restricted}}`, "create", "-f", "-")
	check(t, err)
	return server
}

func (s apiServer) kubectl(stdin string, args ...string) (string, error) {
	return output(stdin, "kubectl", slices.Concat(s, args)...)
}

// dryRun returns the manifests as the server would store them.
func (s apiServer) dryRun(manifests string) (string, error) {
	return s.kubectl(manifests, "create", "--namespace", "restricted", "--dry-run=server", "--validate=strict", "-o", "yaml", "-f", "-")
}

// admit tries a pod, since Pod Security refuses no Deployment.
func (s apiServer) admit(spec any) (string, error) {
	pod, err := yaml.Marshal(object{"apiVersion": "v1", "kind": "Pod", "metadata": object{"name": "milvus"}, "spec": spec})
	if err != nil {
		return "", err
	}
	return s.dryRun(string(pod))
}

package e2e

import (
	"encoding/base64"
	"encoding/pem"
	"io"
	"log"
	"net/http/httptest"
	"path/filepath"
	"runtime"
	"testing"

	"mcp-review/internal/testkit/gitrepo"
)

func TestCISelfHostedServers(t *testing.T) {
	t.Parallel()
	p := newCIProject(t)
	event := p.pushBug(nil)
	private := httptest.NewUnstartedServer(p.server)
	private.Config.ErrorLog = log.New(io.Discard, "", 0)
	private.StartTLS()
	t.Cleanup(private.Close)
	files := gitrepo.At(t, t.TempDir())
	files.Write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: private.Certificate().Raw})))
	authority := filepath.Join(files.Dir, "ca.pem")

	github := p.onGitHub(event).with("GITHUB_SERVER_URL=" + private.URL)
	gitlab := p.onGitLab(event).with("CI_SERVER_URL="+private.URL, "CI_PROJECT_URL="+private.URL+"/owner/project")
	ciMentions(t, github.run("--checks-only").exits(t, 2).Stderr, "certificate")

	// With no token input, the credentials that actions/checkout left in the clone serve.
	persisted := p.onGitHub(event).with("INPUT_TOKEN=")
	persisted.Git("config", "http."+p.server.ServerURL+"/.extraheader",
		"AUTHORIZATION: basic "+base64.StdEncoding.EncodeToString([]byte("x-access-token:"+ciJobToken)))

	jobs := []*ciJob{
		github.with("GIT_SSL_CAINFO=" + authority),
		gitlab.with("CI_SERVER_TLS_CA_FILE=" + authority),
		github.with("GITHUB_SERVER_URL=http://forge.invalid", "HTTP_PROXY="+p.server.ServerURL),
		persisted,
	}
	if runtime.GOOS == "linux" {
		jobs = append(jobs, github.with("SSL_CERT_FILE="+authority))
	}
	for _, job := range jobs {
		p.reviewsFrom(job.run("--checks-only", "--output", "json").exits(t, 0).report(t), event.before, event.head)
	}
}

package gitrepo

import (
	"bytes"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
)

const projectPath = "/owner/project"

// Server is git http-backend on loopback. It takes pushes, filters and wants by id.
type Server struct {
	URL       string // of the repository
	ServerURL string

	token    string
	backend  cgi.Handler
	sent     atomic.Int64
	requests atomic.Int64
}

// Serve serves the repository to whoever gives the token as a password, or to
// everyone if the token is empty.
func Serve(t testing.TB, r *Repo, token string) *Server {
	t.Helper()
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range []string{"http.receivepack", "uploadpack.allowAnySHA1InWant", "uploadpack.allowFilter"} {
		r.Git("config", key, "true")
	}
	env := append(cleanEnv(), "GIT_HTTP_EXPORT_ALL=1", "GIT_PROJECT_ROOT="+r.Git("rev-parse", "--absolute-git-dir"))
	s := &Server{token: token, backend: cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: env, Stderr: io.Discard}}
	listener := httptest.NewServer(s)
	t.Cleanup(listener.Close)
	s.ServerURL, s.URL = listener.URL, listener.URL+projectPath+".git"
	return s
}

// BytesSent counts the response bodies so far.
func (s *Server) BytesSent() int64 { return s.sent.Load() }

// Requests counts the requests so far.
func (s *Server) Requests() int64 { return s.requests.Load() }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.requests.Add(1)
	if _, password, _ := r.BasicAuth(); s.token != "" && password != s.token {
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		http.Error(w, "bad credentials", http.StatusUnauthorized)
		return
	}
	rest, ok := strings.CutPrefix(r.URL.Path, projectPath)
	body, err := io.ReadAll(r.Body)
	if !ok || err != nil {
		http.NotFound(w, r)
		return
	}
	r.URL.Path = strings.TrimPrefix(rest, ".git")
	// CGI takes no chunked bodies.
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	s.backend.ServeHTTP(countingWriter{w, &s.sent}, r)
}

type countingWriter struct {
	http.ResponseWriter
	total *atomic.Int64
}

func (w countingWriter) Write(p []byte) (int, error) {
	w.total.Add(int64(len(p)))
	return w.ResponseWriter.Write(p)
}

// Checkout fetches one commit at depth 1, as actions/checkout does. It keeps
// no credentials in the repository.
func (s *Server) Checkout(t testing.TB, commit string, extraFetchArgs ...string) *Repo {
	t.Helper()
	r := New(t)
	r.Env = []string{"GIT_CONFIG_PARAMETERS='credential.helper=!f() { echo username=git; echo password=" + s.token + "; }; f'"}
	r.Git("remote", "add", "origin", s.URL)
	r.Git(append(append([]string{"fetch", "-q", "--no-tags", "--depth=1"}, extraFetchArgs...), "origin", commit)...)
	r.Git("checkout", "-q", "--detach", "FETCH_HEAD")
	return r
}

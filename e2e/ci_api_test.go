package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
)

// forgeAPI stands in for the parts of GitHub's REST API that the action calls.
type forgeAPI struct {
	url string

	mu sync.Mutex
	forgeState
}

type forgeState struct {
	uploads  []forgeUpload
	comments []forgeComment
	polls    int
	// processing is the status that an upload ends in.
	processing string
	// intercept, if set, answers every request.
	intercept http.HandlerFunc
}

type forgeUpload struct {
	Commit string `json:"commit_sha"`
	Ref    string
	SARIF  []byte
}

type forgeComment struct {
	ID   int    `json:"id"`
	Body string `json:"body"`
	User struct {
		Login string `json:"login"`
		Type  string `json:"type"`
	} `json:"user"`
	// on is the path that the comment was posted to.
	on string
}

func startForgeAPI(t *testing.T) *forgeAPI {
	const repo = "/api/v3/repos/owner/project"
	api := &forgeAPI{forgeState: forgeState{processing: "complete"}}
	mux := http.NewServeMux()
	handle := func(pattern string, status int, answer func(*http.Request) (any, error)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			value, err := answer(r)
			if err != nil {
				t.Errorf("%s: %v", pattern, err)
			}
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(value)
		})
	}
	handle("POST "+repo+"/code-scanning/sarifs", http.StatusAccepted, api.upload)
	handle("GET "+repo+"/code-scanning/sarifs/receipt", http.StatusOK, api.poll)
	for _, thread := range []string{"/commits/{sha}/comments", "/issues/7/comments"} {
		handle("GET "+repo+thread, http.StatusOK, api.list)
		handle("POST "+repo+thread, http.StatusCreated, api.post)
	}
	handle("PATCH "+repo+"/comments/{id}", http.StatusOK, api.edit)
	handle("PATCH "+repo+"/issues/comments/{id}", http.StatusOK, api.edit)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		api.mu.Lock()
		defer api.mu.Unlock()
		switch {
		case r.Header.Get("Authorization") != "Bearer "+ciJobToken:
			http.Error(w, `{"message": "Bad credentials"}`, http.StatusUnauthorized)
		case api.intercept != nil:
			api.intercept(w, r)
		default:
			mux.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	api.url = server.URL + "/api/v3"
	return api
}

func (a *forgeAPI) env() string { return "GITHUB_API_URL=" + a.url }

func (a *forgeAPI) state() forgeState {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.forgeState
}

func (a *forgeAPI) change(edit func(*forgeState)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	edit(&a.forgeState)
}

func (s *forgeState) upload(r *http.Request) (any, error) {
	var upload forgeUpload
	if err := json.NewDecoder(r.Body).Decode(&upload); err != nil {
		return nil, err
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(upload.SARIF))
	if err == nil {
		upload.SARIF, err = io.ReadAll(unzipped)
	}
	s.uploads, s.polls = append(s.uploads, upload), 0
	return map[string]string{"id": "receipt"}, err
}

func (s *forgeState) poll(*http.Request) (any, error) {
	status, reason := s.processing, "a location is invalid"
	if s.polls++; s.polls == 1 {
		status = "pending"
	} else if bytes.Contains(s.uploads[len(s.uploads)-1].SARIF, []byte(`"executionSuccessful": false`)) {
		status, reason = "failed", "unsuccessful execution"
	}
	return map[string]any{"processing_status": status, "errors": []string{reason}}, nil
}

func (s *forgeState) list(r *http.Request) (any, error) {
	return slices.DeleteFunc(slices.Clone(s.comments), func(c forgeComment) bool { return c.on != r.URL.Path }), nil
}

func (s *forgeState) post(r *http.Request) (any, error) {
	comment := forgeComment{ID: len(s.comments), on: r.URL.Path}
	comment.User.Login, comment.User.Type = "github-actions[bot]", "Bot"
	err := json.NewDecoder(r.Body).Decode(&comment)
	s.comments = append(s.comments, comment)
	return comment, err
}

func (s *forgeState) edit(r *http.Request) (any, error) {
	id, err := strconv.Atoi(r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return &s.comments[id], json.NewDecoder(r.Body).Decode(&s.comments[id])
}

package provider

import (
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

const ollamaPort = "11434"

// parseBaseURL returns nil for an empty setting. Its errors do not quote the
// setting, which may hold a credential.
func parseBaseURL(text string) (*url.URL, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, nil
	}
	bare := !strings.Contains(text, "://")
	if bare {
		text = "https://" + text
	}
	address, err := url.Parse(text)
	switch {
	case err != nil || address.Hostname() == "" || (address.Scheme != "http" && address.Scheme != "https"):
		return nil, errors.New("the base URL is not an http or https address: write it like https://llm.example.com/v1")
	case address.User != nil || address.RawQuery != "" || address.Fragment != "":
		return nil, errors.New("the base URL must hold no user, password or query: put the key in a variable, and name that with --api-key-env")
	}
	address.Host = strings.ToLower(address.Host)
	if bare && isLocal(address.Hostname()) {
		address.Scheme = "http"
	}
	return address, nil
}

// apiRoot gives the URL that the provider's client appends its own path to.
func apiRoot(address *url.URL, provider string) string {
	origin, path := address.Scheme+"://"+address.Host, strings.TrimRight(address.EscapedPath(), "/")
	if provider == Anthropic {
		return origin + strings.TrimSuffix(strings.TrimSuffix(path, "/messages"), "/v1")
	}
	for _, endpoint := range []string{"/chat/completions", "/responses"} {
		if root, found := strings.CutSuffix(path, endpoint); found {
			return origin + root
		}
	}
	switch {
	case slices.ContainsFunc(strings.Split(path, "/"), isVersion):
		return origin + path
	case path == "" && strings.Contains(address.Host, ".azure."):
		return origin + "/openai/v1"
	case path == "" && strings.HasPrefix(serviceAt(address).URL, origin+"/"):
		return serviceAt(address).URL
	}
	return origin + path + "/v1"
}

func isVersion(segment string) bool {
	return len(segment) > 1 && segment[0] == 'v' && '0' <= segment[1] && segment[1] <= '9'
}

// serviceAt returns the known service at address, or else the zero service.
func serviceAt(address *url.URL) service {
	switch {
	case address == nil:
		return service{}
	case address.Port() == ollamaPort:
		return serviceNamed(ollama)
	}
	return first(known().Services, func(s service) bool { return strings.HasPrefix(s.URL+"/", "https://"+address.Host+"/") })
}

// NeedsKey is false for an endpoint on this machine or its private network.
func (m Model) NeedsKey() bool {
	address, err := url.Parse(m.BaseURL)
	return err != nil || (!isLocal(address.Hostname()) && address.Port() != ollamaPort)
}

func isLocal(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsPrivate() || ip.IsUnspecified()
	}
	dot := strings.LastIndex(host, ".")
	return dot < 0 || slices.Contains([]string{".localhost", ".local", ".internal", ".lan"}, host[dot:])
}

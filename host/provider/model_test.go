package provider

import (
	"fmt"
	"strings"
	"testing"
)

func TestResolve(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ model, provider, url, want string }{
		{"", "", "", "anthropic claude-sonnet-5-6 https://api.anthropic.com ANTHROPIC_API_KEY"},
		{" Opus ", "Anthropic", "", "anthropic claude-opus-5-6 https://api.anthropic.com ANTHROPIC_API_KEY"},
		{"", "openai", "", "openai gpt-6.2-sol https://api.openai.com/v1 OPENAI_API_KEY"},
		{"gpt-6-luna", "", "", "openai gpt-6-luna https://api.openai.com/v1 OPENAI_API_KEY"},
		{"brand-new", "", "", "anthropic brand-new https://api.anthropic.com ANTHROPIC_API_KEY"},
		{"kimi-k2.7-code", "openai", "", "openai kimi-k2.7-code https://api.moonshot.ai/v1 MOONSHOT_API_KEY"},
		{"openrouter/vendor/model", "", "", "openai vendor/model https://openrouter.ai/api/v1 OPENROUTER_API_KEY"},
		{"openrouter/auto", "", "", "openai openrouter/auto https://openrouter.ai/api/v1 OPENROUTER_API_KEY"},
		{"ollama:qwen3:8b", "", "", "openai qwen3:8b http://localhost:11434/v1 OLLAMA_API_KEY"},
		{"gpt-oss:20b", "", "gpu-box:11434", "openai gpt-oss:20b http://gpu-box:11434/v1 OLLAMA_API_KEY"},
		{"openai/gpt-oss-20b", "", "http://vllm:8000/", "openai openai/gpt-oss-20b http://vllm:8000/v1 OPENAI_API_KEY"},
		{"vendor/model", "", "https://openrouter.ai", "openai vendor/model https://openrouter.ai/api/v1 OPENROUTER_API_KEY"},
		{"deepseek-v3", "openai", "https://llm.example/v1/chat/completions", "openai deepseek-v3 https://llm.example/v1 OPENAI_API_KEY"},
		{"deepseek", "", "https://llm.example/api/chat/completions", "openai deepseek-flash https://llm.example/api DEEPSEEK_API_KEY"},
		{"sonnet", "openai", "llm.example/proxy", "openai claude-sonnet-5-6 https://llm.example/proxy/v1 OPENAI_API_KEY"},
		{"mine", "openai", "https://a.openai.azure.com/", "openai mine https://a.openai.azure.com/openai/v1 OPENAI_API_KEY"},
		{"", "", "https://llm.example/v1/", "anthropic claude-sonnet-5-6 https://llm.example ANTHROPIC_API_KEY"},
		{"claude-x", "", "https://llm.example/a/v1/messages", "anthropic claude-x https://llm.example/a ANTHROPIC_API_KEY"},
	} {
		m, err := Resolve(c.model, c.provider, c.url, "")
		if got := fmt.Sprint(m.Provider, " ", m.ID, " ", m.BaseURL, " ", m.KeyEnv); err != nil || got != c.want {
			t.Errorf("Resolve(%q, %q, %q) = %s, %v\nwant %s", c.model, c.provider, c.url, got, err, c.want)
		}
	}
}

func TestResolveRefuses(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ model, provider, url, phrase string }{
		{"", "google", "", "anthropic or openai"},
		{"sonnet", "openai", "", "drop the provider"},
		{"sonet", "", "", "sonnet, opus"},
		{"qwen3:8b", "", "", "ollama:"},
		{"ollama:", "", "", "no model id"},
		{"", "", "ftp://llm.example", "http or https"},
		{"", "", "https://me:hidden@llm.example", "--api-key-env"},
		{"", "", "https://llm.example?key=hidden", "--api-key-env"},
	} {
		_, err := Resolve(c.model, c.provider, c.url, "")
		if err == nil || !strings.Contains(err.Error(), c.phrase) || strings.Contains(err.Error(), "hidden") {
			t.Errorf("Resolve(%q, %q, %q): %v, want %q", c.model, c.provider, c.url, err, c.phrase)
		}
	}
}

func TestNeedsKey(t *testing.T) {
	t.Parallel()
	for url, want := range map[string]bool{
		"https://api.anthropic.com": true, "https://localhost.example": true, "http://203.0.113.7": true,
		"http://localhost:1": false, "http://[::1]:1": false, "http://192.168.1.5": false, "http://host.docker.internal": false, "http://llm": false,
	} {
		if got := (Model{BaseURL: url}).NeedsKey(); got != want {
			t.Errorf("%s: NeedsKey = %v", url, got)
		}
	}
}

func TestWhichModelsNeedResponses(t *testing.T) {
	t.Parallel()
	for id, want := range map[string]bool{
		"gpt": true, "gpt-6-luna": true, "gpt-6.1-terra": true, "gpt-5.6": true, "gpt-7": true,
		"gpt-5-mini": false, "gpt-4o": false, "gpt-35-turbo": false, "gpt-oss-20b": false, "openrouter:openai/gpt-6-sol": false,
	} {
		if m, _ := Resolve(id, "", "", ""); m.needsResponses() != want {
			t.Errorf("%s: needsResponses = %v", id, !want)
		}
	}
}

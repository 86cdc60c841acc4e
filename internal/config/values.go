package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/bmatcuk/doublestar/v4"
)

// value is how an option's text becomes a field of Settings.
type value struct {
	set func(s *Settings, values []string) error
	// split cuts one string into a list's items; it is nil for a single value.
	split func(string) []string
	valid []string
}

// Choices lists the values that the option takes, if they are fixed.
func (v value) Choices() []string { return v.valid }

func single[T any](field func(*Settings) *T, parse func(string) (T, error)) value {
	return value{set: func(s *Settings, values []string) (err error) {
		*field(s), err = parse(strings.TrimSpace(values[len(values)-1]))
		return err
	}}
}

func several(split func(string) []string, field func(*Settings) *[]string, parse func(string) (string, error)) value {
	return value{split: split, set: func(s *Settings, values []string) error {
		for _, v := range values {
			item, err := parse(v)
			if err != nil {
				return err
			}
			*field(s) = append(*field(s), item)
		}
		return nil
	}}
}

func verbatim(v string) (string, error) { return v, nil }

func text(field func(*Settings) *string) value { return single(field, verbatim) }

func list(split func(string) []string, field func(*Settings) *[]string) value {
	return several(split, field, verbatim)
}

func patterns(field func(*Settings) *[]string) value {
	return several(splitCommas, field, func(v string) (string, error) {
		if !doublestar.ValidatePattern(v) {
			return "", fmt.Errorf("%q is not a valid pattern; close its bracket or escape it with a backslash", v)
		}
		return v, nil
	})
}

func toggle(field func(*Settings) *bool) value {
	return single(field, func(v string) (bool, error) {
		switch strings.ToLower(v) {
		case "true", "yes", "on", "1":
			return true, nil
		case "false", "no", "off", "0":
			return false, nil
		}
		return false, fmt.Errorf("%q is neither true nor false", v)
	})
}

func number(least int, field func(*Settings) *int) value {
	return single(field, func(v string) (int, error) {
		n, err := strconv.ParseInt(v, 10, 32)
		if err != nil || int(n) < least {
			return 0, fmt.Errorf("%q is not a whole number from %d to 2147483647", v, least)
		}
		return int(n), nil
	})
}

func duration(field func(*Settings) *time.Duration) value { return single(field, parseDuration) }

func parseDuration(v string) (time.Duration, error) {
	d, err := time.ParseDuration(strings.ToLower(v))
	if err != nil || d <= 0 {
		return 0, fmt.Errorf("%q is not a duration; write it like 90s or 10m", v)
	}
	return d, nil
}

func choice[T ~string](valid []T, field func(*Settings) *T) value {
	one := single(field, func(v string) (T, error) { return OneOf(v, valid) })
	one.valid = namesOf(valid)
	return one
}

func choices(valid []string, field func(*Settings) *[]string) value {
	many := several(splitCommas, field, func(v string) (string, error) { return OneOf(v, valid) })
	many.valid = valid
	return many
}

func namesOf[T ~string](values []T) []string {
	names := make([]string, len(values))
	for i, name := range values {
		names[i] = string(name)
	}
	return names
}

// OneOf matches v in any letter case, or names the nearest valid value.
func OneOf[T ~string](v string, valid []T) (T, error) {
	if lower := T(strings.ToLower(v)); slices.Contains(valid, lower) {
		return lower, nil
	}
	names := namesOf(valid)
	return "", fmt.Errorf("unknown value %q; did you mean %q? (valid: %s)", v, Nearest(v, names), strings.Join(names, ", "))
}

// Nearest is the name with the least edit distance from word.
func Nearest(word string, names []string) string {
	word = strings.ToLower(word[:min(len(word), 64)])
	return slices.MinFunc(names, func(a, b string) int {
		return levenshtein.ComputeDistance(word, a) - levenshtein.ComputeDistance(word, b)
	})
}

func splitLines(v string) []string {
	return trimmed(strings.Split(v, "\n"))
}

// splitCommas splits at line ends and at commas outside braces, so that *.{js,ts} stays whole.
func splitCommas(v string) []string {
	var items []string
	depth, start := 0, 0
	for i, r := range v {
		switch {
		case r == '{':
			depth++
		case r == '}' && depth > 0:
			depth--
		case r == '\n' || r == ',' && depth == 0:
			items, start, depth = append(items, v[start:i]), i+1, 0
		}
	}
	return trimmed(append(items, v[start:]))
}

func trimmed(items []string) []string {
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}

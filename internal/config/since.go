package config

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// ParseSince reads the value of --since. A day starts at midnight in now's zone.
func ParseSince(value string, now time.Time) (time.Time, error) {
	text := strings.ToLower(strings.Join(strings.Fields(value), " "))
	midnight := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	switch text {
	case "today":
		return midnight, nil
	case "yesterday":
		return midnight.AddDate(0, 0, -1), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-1-2", "2006/1/2", "2006-1-2 15:04", time.DateTime, "2006-01-02T15:04:05", "2 Jan 2006", "Jan 2 2006"} {
		if at, err := time.ParseInLocation(layout, strings.ToUpper(text), now.Location()); err == nil {
			if at.After(now) {
				return at, fmt.Errorf("--since %q is in the future; give an earlier date", value)
			}
			return at, nil
		}
	}
	if regexp.MustCompile(`^\d{1,2}[/.-]\d{1,2}[/.-]\d{2,4}$`).MatchString(text) {
		return now, fmt.Errorf("--since %q is ambiguous: day and month could be in either order; write it as YYYY-MM-DD", value)
	}
	if m := regexp.MustCompile(`^(\d{1,5})[ .]?([a-z]+?)s?([ .]ago)?$`).FindStringSubmatch(text); m != nil {
		n, _ := strconv.Atoi(m[1]) // At most five digits.
		switch m[2] {
		case "m":
			return now, fmt.Errorf("--since %q is ambiguous: write %[2]dmin or %[2]dmonths", value, n)
		case "min", "minute":
			return now.Add(-time.Duration(n) * time.Minute), nil
		case "h", "hour":
			return now.Add(-time.Duration(n) * time.Hour), nil
		case "d", "day":
			return now.AddDate(0, 0, -n), nil
		case "w", "week":
			return now.AddDate(0, 0, -7*n), nil
		case "mo", "month":
			return now.AddDate(0, -n, 0), nil
		case "y", "year":
			return now.AddDate(-n, 0, 0), nil
		}
	}
	return now, fmt.Errorf(`--since %q is not a date; write yesterday, "2 weeks ago", 3d or 2026-12-01`, value)
}

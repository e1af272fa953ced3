package table

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"korvus/internal/engine/bounded"
)

var (
	calendarTime = regexp.MustCompile(`^(\d{4})[-/](\d\d)[-/](\d\d)[T ](\d\d:\d\d)(:\d\d(?:[.,]\d+)?)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?(?: [A-Z]{3,5})?$`)
	zoneOffset   = regexp.MustCompile(`^([+-]\d\d):?(\d\d)?$`)
)

// ErrNoZone is a date that could be in any zone.
var ErrNoZone = errors.New("names no offset from UTC: add Z or one such as +02:00")

// ParseTime reads a Unix time or a year-first date. A date that names no zone takes the given one.
func ParseTime(text, zone string) (time.Time, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return time.Time{}, errors.New("the time is missing")
	}
	if t, ok := unixTime(text); ok {
		return t, nil
	}
	t, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		if parts := calendarTime.FindStringSubmatch(strings.ToUpper(text)); parts != nil {
			if zone = cmp.Or(parts[6], zone); zone == "" {
				return t, fmt.Errorf("the time %q %w", clip(text), ErrNoZone)
			}
			t, err = time.Parse(time.RFC3339Nano, strings.Join(parts[1:4], "-")+"T"+parts[4]+cmp.Or(parts[5], ":00")+rfc3339Zone(zone))
		}
	}
	if err != nil {
		return t, fmt.Errorf("%q is not a time: write RFC 3339 (2026-03-09T14:05:00Z) or a Unix time with all its digits", clip(text))
	}
	return t.UTC(), nil
}

func rfc3339Zone(zone string) string {
	if zone == "UTC" || zone == "GMT" {
		return "Z"
	}
	if parts := zoneOffset.FindStringSubmatch(zone); parts != nil {
		return parts[1] + ":" + cmp.Or(parts[2], "00")
	}
	return zone
}

// unixTime tells seconds, milliseconds, microseconds and nanoseconds apart by
// size, which is certain from 1973 on. It avoids floats, as they would round.
func unixTime(text string) (time.Time, bool) {
	whole, fraction := text, ""
	if i := strings.IndexAny(text, ".,:"); i >= 0 {
		if text[i] == ':' {
			return time.Time{}, false
		}
		whole, fraction = text[:i], text[i+1:]
	}
	count, err := strconv.ParseInt(whole, 10, 64)
	if err != nil || count < 1e8 || strings.Trim(fraction, "0123456789") != "" {
		return time.Time{}, false
	}
	unit := int64(time.Second)
	for rest := count; rest >= 1e11; rest /= 1000 {
		unit /= 1000
	}
	perSecond := int64(time.Second) / unit
	nanos := count % perSecond * unit
	for _, digit := range fraction {
		unit /= 10
		nanos += int64(digit-'0') * unit
	}
	return time.Unix(count/perSecond, nanos).UTC(), true
}

// clip shortens a file's text for a message.
func clip(text string) string { return bounded.ClipWith(text, 80, "...") }

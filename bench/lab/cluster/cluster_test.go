package cluster

import (
	"slices"
	"testing"
	"time"
)

func TestASeedDecidesTheDayAndNoEventsOverlap(t *testing.T) {
	_, day := simulate(3)
	_, again := simulate(3)
	if len(day) != len(events) {
		t.Fatalf("%d of %d events took place", len(day), len(events))
	}
	for i, o := range day {
		if o.name != again[i].name || !o.start.Equal(again[i].start) || !slices.Equal(o.causes, again[i].causes) {
			t.Errorf("event %d was %s %v, and then %s %v", i, o.name, o.causes, again[i].name, again[i].causes)
		}
		if i > 0 && o.start.Sub(day[i-1].end) < recovery {
			t.Errorf("%s begins %s after the event before it", o.name, o.start.Sub(day[i-1].end))
		}
	}
}

func TestARuleFiresOnlyOnceItHasHeld(t *testing.T) {
	var times []time.Time
	for _, n := range []time.Duration{0, 1, 3, 4, 5, 6} {
		times = append(times, time.Unix(0, 0).Add(n*evaluationInterval))
	}
	fired := rule{name: "Down", holds: 2 * evaluationInterval}.fire(map[string]string{"job": "web"}, times)
	if len(fired) != 1 || !fired[0].StartsAt.Equal(times[4]) || fired[0].Labels["job"] != "web" {
		t.Errorf("got %+v, want one alert at %s", fired, times[4])
	}
}

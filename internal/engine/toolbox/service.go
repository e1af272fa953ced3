package toolbox

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"korvus/internal/engine/signals"
)

const (
	maxSuggestions = 5
	maxNameBytes   = 512
)

// findService returns the services of a name, which may be in several
// namespaces, or an error with the nearest names.
func findService(t *signals.Telemetry, written string) ([]signals.Service, error) {
	if len(written) > maxNameBytes {
		return nil, fmt.Errorf("a service's name has at most %d bytes", maxNameBytes)
	}
	written = strings.ToLower(written)
	var found []signals.Service
	var names []string
	for _, service := range servicesIn(t) {
		name := service.String()
		if strings.HasSuffix("/"+strings.ToLower(name), "/"+written) {
			found = append(found, service)
		}
		names = append(names, name)
	}
	switch {
	case len(found) > 0:
		return found, nil
	case len(names) == 0:
		return nil, fmt.Errorf("there is no service %q, nor any other in this window", written)
	}
	distance := func(name string) int {
		name = strings.ToLower(name)
		bare := name[strings.LastIndex(name, "/")+1:]
		if strings.Contains(bare, written) || strings.Contains(written, bare) {
			return 0
		}
		return min(levenshtein.ComputeDistance(written, name), levenshtein.ComputeDistance(written, bare))
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
	return nil, fmt.Errorf("there is no service %q: the nearest of %d are %s", written, len(names), strings.Join(names[:min(len(names), maxSuggestions)], ", "))
}

func servicesIn(t *signals.Telemetry) []signals.Service {
	seen := map[signals.Service]bool{}
	for i := range t.Series {
		seen[ownerOf(&t.Series[i])], seen[t.Series[i].Peer] = true, true
	}
	for i := range t.Logs {
		seen[t.Logs[i].Service] = true
	}
	for i := range t.Spans {
		seen[t.Spans[i].Service] = true
	}
	for _, change := range t.Changes {
		seen[ownerOfChange(&change)] = true
	}
	delete(seen, signals.Service{})
	return slices.SortedFunc(maps.Keys(seen), signals.Service.Compare)
}

// ownerOf lets a node be asked about as a service is.
func ownerOf(s *signals.Series) signals.Service {
	return cmp.Or(s.Service, signals.Service{Name: s.Node})
}

func ownerOfChange(c *signals.Change) signals.Service {
	return cmp.Or(c.Service, signals.Service{Name: c.Node})
}

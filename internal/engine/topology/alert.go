package topology

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"korvus/internal/engine/catalogue"
	"korvus/internal/engine/signals"
)

// Target is what an alert is about. Any part may be unknown.
type Target struct {
	Service signals.Service
	// Node is set for an alert about a host, and may be its address.
	Node string
	// Metrics are those that the alert's expression reads, and Quantity what the first one measures.
	Metrics  []string
	Quantity signals.Quantity
}

// Alert resolves an alert as the series that its expression reads would be
// resolved. An expression often aggregates away the label that it selects by.
func (r Resolver) Alert(alert signals.Alert, known *catalogue.Catalogue) Target {
	var target Target
	labels := Labels{}
	// An expression in another language, such as LogQL, leaves only the labels.
	selectors, _ := catalogue.SelectorsIn(alert.Expression)
	for _, s := range slices.Backward(selectors) {
		for _, m := range s.Matchers {
			if m.Op == "=" {
				labels[m.Label] = m.Value
			}
		}
	}
	maps.Copy(labels, alert.Labels)
	var signal *catalogue.Signal
	for _, s := range selectors {
		if s.Name == "" || slices.Contains(target.Metrics, s.Name) {
			continue
		}
		target.Metrics = append(target.Metrics, s.Name)
		if signal == nil && s.Name != catalogue.Up {
			signal = known.Describe(s.Name)
		}
	}
	scheme := Scheme{}
	if signal != nil {
		target.Quantity, scheme = signal.Quantity, r.SchemeOf(signal, labels)
	}
	switch {
	case scheme.OfNode:
		target.Node = labels[scheme.Name]
	case scheme.Name == "":
		if target.Service = r.AlertWorkload(labels); target.Service.Name == "" {
			target.Node = labels.Value(slices.Concat(nodeLabels, instanceLabels)...)
		}
	case signal.Exporter.Separate && len(signal.Entity.From) == 0:
		target.Service = Subject(scheme.Service(labels))
	default:
		target.Service = scheme.Service(labels)
	}
	return target
}

// AlertWorkload goes by an alert's labels alone, looking past the exporter that
// reported it. Open incidents are keyed by the result, so it must not change between releases.
func (r Resolver) AlertWorkload(labels Labels) signals.Service {
	about := maps.Clone(labels)
	for label, value := range labels {
		if original, ok := strings.CutPrefix(label, "exported_"); ok {
			about[original] = value
			delete(about, label)
		}
	}
	service := r.Service(about)
	service.Name = cmp.Or(about.Value("deployment", "statefulset", "daemonset", "cronjob"), service.Name)
	return service
}

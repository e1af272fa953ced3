package recording

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"korvus/internal/engine/signals"
)

var (
	labelPattern = regexp.MustCompile(`^\s*([\w.]+)\s*=\s*("(?:[^"\\]|\\.)*")\s*(?:,|$)`)
	// A plain name needs no label, and no spreadsheet takes it for a formula.
	plainName = regexp.MustCompile(`^[\pL\pN_]([\pL\pN_.:%()@ -]*[\pL\pN_%)])?$`)
)

var errNotSeries = errors.New("not named service/metric, as in checkout/latency_ms")

type label struct {
	name  string
	value *string
}

// labelsOf ties the labels of a column's name to the fields of its series.
func labelsOf(s *signals.Series) []label {
	return []label{
		{"service", &s.Service.Name},
		{"metric", &s.Metric},
		{"cluster", &s.Service.Cluster},
		{"namespace", &s.Service.Namespace},
		{"pod", &s.Instance},
		{"node", &s.Node},
		{"peer", &s.Peer.Name},
		{"peer_namespace", &s.Peer.Namespace},
		{"peer_cluster", &s.Peer.Cluster},
		// The prefix leaves an export's own "part" label in its metric's name.
		{"korvus_part", &s.Part},
	}
}

// parseColumn reads service/metric{label="value",...}. Labels that say nothing
// about the owner stay in the metric's name, where they keep series apart.
func parseColumn(name string) (signals.Series, error) {
	var series signals.Series
	head, labels := name, ""
	if open := strings.Index(name, "{"); open >= 0 && strings.HasSuffix(name, "}") && strings.Contains(name[open:], "=") {
		head, labels = name[:open], strings.TrimSpace(name[open+1:len(name)-1])
	}
	service, metric, found := strings.Cut(head, "/")
	if !found {
		service, metric = "", head
	}
	series.Service.Name, series.Metric = strings.TrimSpace(service), strings.TrimSpace(metric)

	var others []string
	for labels != "" {
		match := labelPattern.FindStringSubmatch(labels)
		if match == nil {
			return series, fmt.Errorf(`column %q has broken labels: write {pod="a",node="b"} and quote the whole cell`, clip(name))
		}
		labels = labels[len(match[0]):]
		value, err := strconv.Unquote(match[2])
		if err != nil {
			return series, fmt.Errorf("column %q has a bad backslash escape in its label %s", clip(name), match[1])
		}
		if !setLabel(&series, match[1], value) && match[1] != copyLabel {
			others = append(others, match[1]+"="+match[2])
		}
	}
	if series.Metric == "" || series.Service.Name == "" && series.Node == "" && !found {
		return series, errNotSeries
	}
	if len(others) > 0 {
		series.Metric += "{" + strings.Join(others, ",") + "}"
	}
	return series, nil
}

func setLabel(series *signals.Series, name, value string) bool {
	for _, l := range labelsOf(series) {
		if l.name == name {
			*l.value = value
			return true
		}
	}
	return false
}

// copyLabel tells apart series that two sources gave the same name.
const copyLabel = "korvus_copy"

// columnName is the inverse of parseColumn. It never starts with a formula's first character.
func columnName(series signals.Series, copyNumber int) string {
	var service, metric string
	if plainName.MatchString(series.Service.Name) {
		service, series.Service.Name = series.Service.Name, ""
	}
	if plainName.MatchString(series.Metric) {
		metric, series.Metric = series.Metric, ""
	}
	var labels []string
	for _, l := range labelsOf(&series) {
		if *l.value != "" {
			labels = append(labels, l.name+"="+strconv.Quote(*l.value))
		}
	}
	if copyNumber > 1 {
		labels = append(labels, fmt.Sprintf(`%s="%d"`, copyLabel, copyNumber))
	}
	if len(labels) == 0 {
		return service + "/" + metric
	}
	return service + "/" + metric + "{" + strings.Join(labels, ",") + "}"
}

package jaeger

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"time"

	"korvus/internal/engine/signals"
	"korvus/internal/engine/topology"
	"korvus/internal/source/endpoint"
	"korvus/internal/source/labelset"
	"korvus/internal/source/traces"
)

const (
	searchPath  = "/api/traces"
	serviceName = "service.name"
)

type trace struct {
	TraceID   string
	Spans     []span
	Processes map[string]struct {
		ServiceName string
		Tags        []tag
	}
}

// A span's times are microseconds.
type span struct {
	SpanID, OperationName, ProcessID string
	StartTime, Duration              int64
	References                       []struct{ RefType, TraceID, SpanID string }
	Tags                             []tag
}

type tag struct {
	Key   string
	Value text
}

// text is a tag's value, of whatever type.
type text string

func (t *text) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' {
		return json.Unmarshal(raw, (*string)(t))
	}
	*t = text(raw)
	return nil
}

func (s span) failed() bool {
	return slices.Contains(s.Tags, tag{"error", "true"}) || slices.Contains(s.Tags, tag{"otel.status_code", "ERROR"})
}

// parent prefers CHILD_OF, and passes over links to other traces.
func (s span) parent(traceID string) (id string) {
	for _, reference := range s.References {
		if labelset.TraceID(reference.TraceID) == traceID && (id == "" || reference.RefType == "CHILD_OF") {
			id = labelset.SpanID(reference.SpanID)
		}
	}
	return id
}

// placement reads a process's Kubernetes attributes from its first span, where
// they are when the spans came by Zipkin, which has no process tags.
func (t trace) placement(process string) topology.Labels {
	attributes := topology.Labels{}
	if i := slices.IndexFunc(t.Spans, func(s span) bool { return s.ProcessID == process }); i >= 0 {
		for _, tag := range t.Spans[i].Tags {
			if strings.HasPrefix(tag.Key, "k8s.") {
				attributes[tag.Key] = string(tag.Value)
			}
		}
	}
	return attributes
}

func (b backend) get(ctx context.Context, path string, params url.Values) ([]trace, error) {
	reply, err := endpoint.GetJSON[struct{ Data []trace }](ctx, b.Client, path, params)
	return reply.Data, err
}

func (b backend) convert(found []trace) []traces.Trace {
	var converted []traces.Trace
	for _, t := range found {
		if id := labelset.TraceID(t.TraceID); id != "" && len(t.Spans) > 0 {
			converted = append(converted, b.convertOne(id, t))
		}
	}
	return converted
}

func (b backend) convertOne(id string, t trace) traces.Trace {
	whole := traces.Trace{ID: id}
	byProcess := map[string]signals.Span{}
	for key, process := range t.Processes {
		resource := t.placement(key)
		for _, tag := range process.Tags {
			resource[tag.Key] = string(tag.Value)
		}
		resource[serviceName] = process.ServiceName
		whole.Resources = append(whole.Resources, resource)
		byProcess[key] = signals.Span{
			Service: labelset.OwnerOf(resource, b.ServiceLabels).Service,
			Origin:  &signals.Origin{Source: b.Name(), Query: b.search(url.Values{"service": {process.ServiceName}}).Query},
		}
	}
	present := map[string]bool{}
	for _, s := range t.Spans {
		converted := byProcess[s.ProcessID]
		converted.TraceID, converted.SpanID, converted.ParentID = id, labelset.SpanID(s.SpanID), s.parent(id)
		converted.Name, converted.Error = s.OperationName, s.failed()
		converted.Start, converted.Duration = time.UnixMicro(s.StartTime).UTC(), time.Duration(s.Duration)*time.Microsecond
		whole.Spans, present[converted.SpanID] = append(whole.Spans, converted), true
	}
	delete(present, "")
	// The root may be missing, as when a gateway that reports nothing begins the trace.
	for i, s := range whole.Spans {
		if !present[s.ParentID] && (whole.Start.IsZero() || s.Start.Before(whole.Start)) {
			whole.Start, whole.Entry = s.Start, t.Processes[t.Spans[i].ProcessID].ServiceName
		}
	}
	return whole
}

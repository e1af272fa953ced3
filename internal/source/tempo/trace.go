package tempo

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"korvus/internal/engine/signals"
	"korvus/internal/engine/topology"
	"korvus/internal/source/endpoint"
	"korvus/internal/source/labelset"
	"korvus/internal/source/traces"
)

// nanos is a Unix time, which Tempo writes as a string.
type nanos int64

func (n *nanos) UnmarshalJSON(text []byte) error {
	value, err := strconv.ParseInt(strings.Trim(string(text), `"`), 10, 64)
	*n = nanos(value)
	return err
}

func (n nanos) time() time.Time { return time.Unix(0, int64(n)).UTC() }

// A batch is one process's spans, in a form close to OTLP's JSON.
type batch struct {
	Resource struct {
		Attributes []struct {
			Key   string
			Value struct{ StringValue string }
		}
	}
	ScopeSpans []struct{ Spans []span }
}

type span struct {
	SpanID, ParentSpanID, Name         string
	StartTimeUnixNano, EndTimeUnixNano nanos
	// Code is the enum's name or its number.
	Status struct{ Code json.RawMessage }
}

func (s span) failed() bool {
	return slices.Contains([]string{`"STATUS_CODE_ERROR"`, "2"}, string(s.Status.Code))
}

func (b backend) Trace(ctx context.Context, id string) (traces.Trace, error) {
	reply, err := endpoint.GetJSON[struct{ Batches, ResourceSpans []batch }](ctx, b.Client, "/api/traces/"+id, nil)
	if err != nil {
		return traces.Trace{}, err
	}
	trace := traces.Trace{ID: id}
	for _, batch := range slices.Concat(reply.Batches, reply.ResourceSpans) {
		resource := topology.Labels{}
		for _, attribute := range batch.Resource.Attributes {
			resource[attribute.Key] = attribute.Value.StringValue
		}
		trace.Resources = append(trace.Resources, resource)
		service := labelset.OwnerOf(resource, b.ServiceLabels).Service
		own := append([]labelset.Matcher{{Label: "service.name", Op: "=", Value: resource["service.name"]}}, labelset.Place(resource)...)
		origin := &signals.Origin{Source: b.Name(), Query: write(own)}
		for _, scope := range batch.ScopeSpans {
			for _, s := range scope.Spans {
				trace.Spans = append(trace.Spans, signals.Span{
					TraceID: id, SpanID: labelset.SpanID(s.SpanID), ParentID: labelset.SpanID(s.ParentSpanID),
					Service: service, Name: s.Name, Error: s.failed(), Origin: origin,
					Start: s.StartTimeUnixNano.time(), Duration: time.Duration(max(0, s.EndTimeUnixNano-s.StartTimeUnixNano)),
				})
			}
		}
	}
	return trace, nil
}

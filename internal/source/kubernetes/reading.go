package kubernetes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"korvus/internal/engine/signals"
	"korvus/internal/engine/topology"
	"korvus/internal/source/labelset"
)

const (
	pageSize = 500
	// maxObjects bounds one list in one namespace, or across all of them.
	maxObjects = 10_000

	namespaceLabel = "namespace"
	// everywhere, as a namespace, lists across the cluster.
	everywhere = ""
)

type resource struct {
	group, plural string
	// fields is a field selector, by which the server narrows the list.
	fields string
	// optional marks one that a role may withhold without putting the rest in doubt.
	optional bool
}

const core, apps = "/api/v1", "/apis/apps/v1"

// These are all that the package can ask for.
var (
	pods                = resource{group: core, plural: "pods"}
	events              = resource{group: core, plural: "events"}
	configMaps          = resource{group: core, plural: "configmaps"}
	deployments         = resource{group: apps, plural: "deployments"}
	statefulSets        = resource{group: apps, plural: "statefulsets"}
	daemonSets          = resource{group: apps, plural: "daemonsets"}
	replicaSets         = resource{group: apps, plural: "replicasets"}
	controllerRevisions = resource{group: apps, plural: "controllerrevisions"}
	warningEvents       = resource{group: core, plural: "events", fields: "type=Warning", optional: true}
	nodes               = resource{group: core, plural: "nodes", optional: true}
)

func (r resource) path(namespace string) string {
	if namespace == everywhere {
		return r.group + "/" + r.plural
	}
	return r.group + "/namespaces/" + namespace + "/" + r.plural
}

// reading is one pass over the namespaces in scope, with its account.
type reading struct {
	*Source
	signals.Coverage
	// namespaces are those to ask for, and inScope sifts what comes back.
	namespaces []string
	inScope    func(namespace string) bool
	// unapplied are the selector's labels other than the namespace.
	unapplied []string
	answered  bool
	// unreachable is set once the server gives no answer, to spare more waiting.
	unreachable bool
}

// newReading narrows the source's scope to one namespace, or without one by a selector.
func (s *Source) newReading(namespace, selector string) (*reading, error) {
	narrowed, err := labelset.ParseSelector(selector)
	if err != nil {
		return nil, err
	}
	if namespace != everywhere {
		narrowed = []labelset.Matcher{{Label: namespaceLabel, Op: "=", Value: namespace}}
	}
	matchers, unapplied := labelset.Fit(slices.Concat(s.matchers, narrowed), topology.Known([]string{namespaceLabel}))
	test := labelset.Test(matchers)
	r := &reading{Source: s, namespaces: slices.Clone(s.namespaces), unapplied: unapplied}
	r.inScope = func(namespace string) bool { return test(topology.Labels{namespaceLabel: namespace}) }
	if len(r.namespaces) == 0 {
		i := slices.IndexFunc(matchers, func(m labelset.Matcher) bool { return m.Op == "=" })
		if i < 0 {
			r.namespaces = []string{everywhere}
			return r, nil
		}
		if err := checkName("namespace", matchers[i].Value); err != nil {
			return nil, err
		}
		r.namespaces = []string{matchers[i].Value}
	}
	if r.namespaces = slices.DeleteFunc(r.namespaces, func(name string) bool { return !r.inScope(name) }); len(r.namespaces) == 0 {
		return nil, fmt.Errorf("no namespace that %s may read fits %v: ask for another, or widen the source's namespaces and selector", s.name, matchers)
	}
	return r, nil
}

type object interface{ meta() metadata }

// list returns the objects in scope. What it cannot read goes into the account.
func list[T object](ctx context.Context, r *reading, kind resource) []T {
	var all []T
	for _, namespace := range r.namespaces {
		all = append(all, slices.DeleteFunc(listFrom[T](ctx, r, kind, namespace), func(o T) bool { return !r.inScope(o.meta().Namespace) })...)
	}
	return all
}

// listFrom makes one list, and accounts for it.
func listFrom[T object](ctx context.Context, r *reading, kind resource, namespace string) []T {
	if r.unreachable {
		return nil
	}
	origin := r.origin(kind, namespace)
	r.Queries = append(r.Queries, signals.Query(origin))
	objects, err := readPages[T](ctx, r, kind, namespace)
	switch {
	case kind.optional && errors.Is(err, errDenied):
		r.Cuts = append(r.Cuts, fmt.Sprintf("%s may not list %s (%s), so a status that only they show is missed", r.name, kind.plural, origin.Query))
	case err != nil && !slices.Contains(r.Failures, err.Error()):
		r.Failures = append(r.Failures, err.Error())
	}
	r.answered = r.answered || err == nil
	r.unreachable = !r.answered && errors.Is(err, errUnreachable)
	return objects
}

func readPages[T object](ctx context.Context, r *reading, kind resource, namespace string) ([]T, error) {
	accept := acceptJSON
	if kind == configMaps {
		accept = acceptMetadata
	}
	var objects []T
	params := url.Values{"limit": {strconv.Itoa(pageSize)}}
	if kind.fields != "" {
		params.Set("fieldSelector", kind.fields)
	}
	for range maxObjects / pageSize {
		body, err := r.client.get(ctx, kind.path(namespace), params, accept)
		if err != nil {
			return objects, err
		}
		var page struct {
			Metadata struct{ Continue string }
			Items    []T
		}
		err = json.Unmarshal(body, &page)
		// An operator may keep data of any shape in a ControllerRevision. The rest is still read.
		if _, misfit := errors.AsType[*json.UnmarshalTypeError](err); err != nil && (!misfit || kind != controllerRevisions) {
			return objects, fmt.Errorf("%s sent no list of %s (%w): check the kubeconfig's server", r.client, kind.plural, err)
		}
		if objects = append(objects, page.Items...); page.Metadata.Continue == "" {
			return objects, nil
		}
		params.Set("continue", page.Metadata.Continue)
	}
	r.Cuts = append(r.Cuts, fmt.Sprintf("%s read only the first %d %s: name a namespace", r.name, len(objects), kind.plural))
	return objects, nil
}

// origin words a list as the command that repeats it.
func (r *reading) origin(kind resource, namespace string) signals.Origin {
	command := "kubectl get " + kind.plural
	if namespace != everywhere {
		command += " -n " + namespace
	} else if kind != nodes {
		command += " -A"
	}
	if kind.fields != "" {
		command += " --field-selector " + kind.fields
	}
	return signals.Origin{Source: r.name, Query: command}
}

// err is the reading's first failure, if nothing at all could be read.
func (r *reading) err() error {
	if r.answered {
		return nil
	}
	return errors.New(r.Failures[0])
}

func (r *reading) query() string {
	var queries []string
	for _, q := range r.Queries {
		queries = append(queries, q.Query)
	}
	return strings.Join(queries, "; ")
}

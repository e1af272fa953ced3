package kubernetes

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"korvus/internal/engine/digest"
	"korvus/internal/engine/signals"
	"korvus/internal/engine/tool"
	"korvus/internal/engine/topology"
)

// maxLogLines is how many of a container's newest lines are read.
const maxLogLines = 5000

type logArgs struct {
	Pod       string `json:"pod" jsonschema:"namespace/name"`
	Container string `json:"container,omitempty"`
	Previous  bool   `json:"previous,omitempty" jsonschema:"the run before the last restart"`
	tool.Times
}

func (s *Source) logs(ctx context.Context, scope tool.Scope, args logArgs) (tool.Result, error) {
	window, err := args.Window(scope)
	if err != nil {
		return tool.Result{}, err
	}
	namespace, name, err := s.locate(args.Pod, scope.Selector)
	if err != nil {
		return tool.Result{}, err
	}
	// One more line than is wanted shows whether there are more.
	params := url.Values{"timestamps": {"true"}, "tailLines": {strconv.Itoa(maxLogLines + 1)}, "sinceTime": {stamp(window.Start)}}
	query := fmt.Sprintf("kubectl logs %s -n %s --since-time=%s", name, namespace, stamp(window.Start))
	if args.Container != "" {
		if err := checkName("container", args.Container); err != nil {
			return tool.Result{}, err
		}
		params.Set("container", args.Container)
		query += " -c " + args.Container
	}
	if args.Previous {
		params.Set("previous", "true")
		query += " --previous"
	}
	body, err := s.client.get(ctx, pods.path(namespace)+"/"+name+"/log", params, acceptAny)
	if err != nil {
		return tool.Result{}, err
	}
	lines, notes := readLog(string(body), signals.Service{Name: topology.Workload(name), Namespace: namespace})
	if len(lines) > maxLogLines {
		lines = lines[len(lines)-maxLogLines:]
		notes = append(notes, fmt.Sprintf("Cut: only the newest %d lines were read, which begin at %s.", maxLogLines, stamp(lines[0].Time)))
		// The newest lines alone would make every pattern look new since the onset.
		scope.Onset = time.Time{}
	}
	// The API has no end time.
	result := digest.Logs(slices.DeleteFunc(lines, func(l signals.LogLine) bool { return l.Time.After(window.End) }), scope)
	result.Title, result.Source, result.Query, result.Window = "Log of pod "+namespace+"/"+name, s.name, query, window
	result.Body, result.Narrow = append(notes, result.Body...), "Shorten the window."
	return result, nil
}

// locate splits a pod's name, which needs no namespace if only one is in scope.
func (s *Source) locate(pod, selector string) (namespace, name string, err error) {
	namespace, name, qualified := strings.Cut(pod, "/")
	if !qualified {
		namespace, name = everywhere, pod
	}
	r, err := s.newReading(namespace, selector)
	if err != nil {
		return "", "", err
	}
	if len(r.namespaces) > 1 || r.namespaces[0] == everywhere {
		return "", "", errors.New("the pod's namespace is missing: write namespace/name")
	}
	return r.namespaces[0], name, checkName("pod", name)
}

// readLog also returns the kubelet's own remarks, such as that the log is gone, which have no time.
func readLog(text string, service signals.Service) (lines []signals.LogLine, remarks []string) {
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		written, message, _ := strings.Cut(line, " ")
		if at, err := time.Parse(time.RFC3339Nano, written); err == nil {
			lines = append(lines, signals.LogLine{Time: at, Service: service, Line: message})
		} else if line != "" {
			remarks = append(remarks, line)
		}
	}
	return lines, remarks
}

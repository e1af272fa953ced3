package kubernetes

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"korvus/internal/engine/signals"
	"korvus/internal/engine/topology"
)

// The structs here hold the few fields of the API's objects that are used.

type metadata struct {
	Name, Namespace     string
	CreationTimestamp   time.Time
	DeletionTimestamp   time.Time
	Labels, Annotations map[string]string
	OwnerReferences     []reference
	ManagedFields       []struct {
		Manager string
		Time    time.Time
	}
}

type reference struct{ Kind, Name string }

func (m metadata) meta() metadata { return m }

func (m metadata) qualified() string { return m.Namespace + "/" + m.Name }

type configMap struct {
	metadata `json:"metadata"`
}

type condition struct {
	Type, Status, Reason, Message string
	LastTransitionTime            time.Time
}

// findCondition returns the zero value if there is none of the type.
func findCondition(all []condition, conditionType string) condition {
	if i := slices.IndexFunc(all, func(c condition) bool { return c.Type == conditionType }); i >= 0 {
		return all[i]
	}
	return condition{}
}

func (c condition) String() string {
	return phrase(c.Type+" is "+c.Status, c.Reason, c.Message)
}

type pod struct {
	metadata `json:"metadata"`
	Spec     podSpec
	Status   struct {
		Phase, Reason, Message                   string
		Conditions                               []condition
		InitContainerStatuses, ContainerStatuses []containerStatus
	}
}

// service is named from the pod's name, as the sources of metrics and logs must do.
func (p *pod) service() signals.Service {
	return signals.Service{Name: topology.Workload(p.Name), Namespace: p.Namespace}
}

func (p *pod) condition(conditionType string) condition {
	return findCondition(p.Status.Conditions, conditionType)
}

func (p *pod) ready() bool { return p.condition("Ready").Status == "True" }

func (p *pod) statuses() []containerStatus {
	return slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses)
}

type containerStatus struct {
	Name             string
	Ready            bool
	RestartCount     int
	State, LastState struct {
		Waiting    *struct{ Reason, Message string }
		Running    *struct{ StartedAt time.Time }
		Terminated *termination
	}
}

type termination struct {
	ExitCode        int
	Reason, Message string
	FinishedAt      time.Time
}

func (t *termination) String() string {
	return phrase(strings.TrimSpace(fmt.Sprintf("%s with exit code %d", t.Reason, t.ExitCode)), t.Message)
}

type template struct {
	Metadata metadata
	Spec     podSpec
}

type podSpec struct {
	NodeName                   string
	InitContainers, Containers []container
	Volumes                    []struct {
		ConfigMap reference
		Projected struct {
			Sources []struct{ ConfigMap reference }
		}
	}
}

func (s *podSpec) containers() []container { return slices.Concat(s.InitContainers, s.Containers) }

// configMaps returns the names of those that are mounted or read into variables.
func (s *podSpec) configMaps() []string {
	var names []string
	for _, volume := range s.Volumes {
		names = append(names, volume.ConfigMap.Name)
		for _, source := range volume.Projected.Sources {
			names = append(names, source.ConfigMap.Name)
		}
	}
	for _, c := range s.containers() {
		for _, from := range c.EnvFrom {
			names = append(names, from.ConfigMapRef.Name)
		}
		for _, v := range c.Env {
			names = append(names, v.ValueFrom.ConfigMapKeyRef.Name)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// container's Command, Args and variables may hold passwords. They are compared, and never printed.
type container struct {
	Name, Image                                 string
	Command, Args                               []string
	Env                                         []variable
	EnvFrom                                     []struct{ ConfigMapRef, SecretRef reference }
	Resources                                   struct{ Requests, Limits map[string]string }
	LivenessProbe, ReadinessProbe, StartupProbe json.RawMessage
}

type variable struct {
	Name, Value string
	ValueFrom   struct{ ConfigMapKeyRef, SecretKeyRef struct{ Name, Key string } }
}

// phrase joins a statement to those of its explanations that are not empty.
func phrase(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

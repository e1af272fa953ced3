package prometheus

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"korvus/internal/engine/signals"
)

// containerInfo is kube-state-metrics' record of the image that each container runs.
const containerInfo = "kube_pod_container_info"

var versionLabels = []string{"service_version", "app_version", "version", "image_spec", "image", "revision", "commit"}

// versionChanges finds the services whose *_info metrics took a new version.
func (c *collection) versionChanges(ctx context.Context, found *inventory) []signals.Change {
	var views []view
	var unread []string
	room := c.maxQueries / 20
	for _, f := range found.families {
		if f.kind != info {
			continue
		}
		for _, v := range found.views(f) {
			switch {
			case v.versionLabel() == "":
			case len(views) < room:
				views = append(views, v)
			default:
				unread = append(unread, f.name)
			}
		}
	}
	if len(unread) > 0 {
		c.cut("new versions were not looked for in %s", some(unread))
	}
	changes := make([][]signals.Change, len(views))
	c.inParallel(len(views), func(i int) {
		v, label := views[i], views[i].versionLabel()
		m := measure{view: v, grid: c.grid(v.family.interval), write: func(w writer) string { return w.aggregate("max", w.series(v.family.name)) }}
		origin := signals.Origin{Source: c.Name(), Query: m.query(c.dialect, label, "container", "commit")}
		changes[i] = m.releases(c.ranged(ctx, v.family.name, origin.Query, m.grid), label, origin)
	})
	return slices.Concat(changes...)
}

// releases returns a change for each time that a version appears beside or after another.
func (m measure) releases(rows []row, label string, origin signals.Origin) []signals.Change {
	type owner struct {
		service   signals.Service
		container string
	}
	values := make([][]float64, len(rows))
	for i, r := range rows {
		values[i] = m.grid.spread(r)
	}
	var changes []signals.Change
	running := map[owner][]string{}
	for step, at := range m.grid.times() {
		now := map[owner][]string{}
		for i, r := range rows {
			if math.IsNaN(values[i][step]) {
				continue
			}
			key, version := owner{m.service(r.labels), r.labels["container"]}, r.labels[label]
			if before := running[key]; len(before) > 0 && !slices.Contains(before, version) && !slices.Contains(now[key], version) {
				changes = append(changes, signals.Change{
					Time: time.UnixMilli(at).UTC(), Service: key.service, Kind: signals.ChangeRelease, Origin: origin,
					Version: version, PreviousVersion: before[0], Commit: r.labels["commit"],
					Summary: fmt.Sprintf("version %s appeared, after %s (%s)", version, before[0], m.family.name),
				})
			}
			now[key] = append(now[key], version)
		}
		maps.Copy(running, now)
	}
	return changes
}

func (v view) versionLabel() string {
	for _, l := range v.examples {
		if label := l.First(versionLabels...); label != "" {
			return label
		}
	}
	return ""
}

// events returns a change for each step at which a count of events is above zero.
func (r *reading) events(s signals.Series) []signals.Change {
	change := signals.Change{Service: s.Service, Node: s.Node, Origin: s.Origin, Kind: signals.ChangeRestart}
	switch s.Quantity {
	case signals.Restarts:
		change.Summary = "restarted"
	case signals.OOMKills:
		change.Summary = "ran out of memory"
	case signals.Reloads:
		change.Summary, change.Kind = configLoaded, signals.ChangeConfig
	case signals.Revisions:
		change.Summary, change.Kind = fmt.Sprintf("its %s was changed or scaled", cmp.Or(workloadKinds[r.Name], "workload")), signals.ChangeScale
	default:
		return nil
	}
	var changes []signals.Change
	for i, value := range s.Values {
		if value > 0 && s.Times[i] >= r.grid.Start.UnixMilli() {
			change.Time = time.UnixMilli(s.Times[i]).UTC()
			changes = append(changes, change)
		}
	}
	return changes
}

// withoutStartUps drops each loading of a config that was only its process starting.
func withoutStartUps(changes []signals.Change) []signals.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(load signals.Change) bool {
		return load.Summary == configLoaded && slices.ContainsFunc(changes, func(c signals.Change) bool {
			return c.Kind == signals.ChangeRestart && c.Service == load.Service && c.Time.Equal(load.Time)
		})
	})
}

const configLoaded = "loaded its config again"

var workloadKinds = map[string]string{"deployment": "Deployment", "statefulset": "StatefulSet", "daemonset": "DaemonSet"}

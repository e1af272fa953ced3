package app

import (
	"time"

	"korvus/internal/engine"
	"korvus/internal/engine/signals"
	"korvus/internal/service/alert"
	"korvus/internal/service/session"
	"korvus/internal/service/store"
	"korvus/internal/source/labelset"
)

func (a *App) alertOptions() alert.Options {
	var serviceLabels []string
	for _, source := range a.Config.Sources {
		serviceLabels = append(serviceLabels, source.ServiceLabels...)
	}
	alerts := a.Config.Alerts
	return alert.Options{
		Timing:       store.Timing{Debounce: alerts.Debounce, FlapWindow: alerts.FlapWindow},
		MaxBodyBytes: alerts.MaxBodyBytes, Ignore: alerts.Ignore, GroupBy: alerts.GroupBy,
		SeverityLabel: alerts.SeverityLabel, DefaultSeverity: alert.ParseSeverity(alerts.DefaultSeverity),
		Workload: func(labels map[string]string) signals.Service {
			return labelset.Set(labels).Owner(serviceLabels).Service
		},
	}
}

// AlertRequest returns what the server would ask the engine about the incident
// that the first of these firing alerts opens, had it been noticed at the given time.
func (a *App) AlertRequest(at time.Time, firing []signals.Alert) engine.Request {
	group := a.alertOptions().FirstIncident(firing)
	return session.Request(store.Incident{NoticedAt: at, Service: group.Service}, group.Alerts)
}

package prometheus

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"korvus/internal/engine/catalogue"
	"korvus/internal/engine/coverage"
	"korvus/internal/engine/digest"
	"korvus/internal/engine/signals"
)

// checkSpan is how much of the recent past Survey reads.
const checkSpan = 30 * time.Minute

var checkedRoles = []struct {
	role signals.Role
	name string
}{
	{signals.RoleLatency, "latency"}, {signals.RoleErrors, "errors"}, {signals.RoleLoad, "load"}, {signals.RoleCPU, "CPU"},
	{signals.RoleMemory, "memory"}, {signals.RoleSaturation, "saturation"}, {signals.RoleRestarts, "restarts"}, {signals.RoleUp, "up"},
}

// Survey reads the last half hour as a sweep would. It says in one line what it
// found, and returns what the metrics measure. Its error says how to mend the source.
func (s *Source) Survey(ctx context.Context) (string, []coverage.Measure, error) {
	now := time.Now().UTC()
	c := &collection{Source: s, window: signals.Window{Start: now.Add(-checkSpan), End: now}, dialect: dialect{scope: s.scope}}
	found, err := c.discover(ctx)
	if err != nil && (c.firstFailure != nil || err.Error() != c.nothingFound().Error()) {
		return "", nil, err
	}
	telemetry := &signals.Telemetry{}
	var exporters []*catalogue.Exporter
	var passedOver int
	if err == nil {
		discovery := len(c.coverage.Queries)
		places, releases := c.locate(ctx, found), c.versionChanges(ctx, found)
		readings := c.read(ctx, found)
		passedOver = unread(found.names, c.coverage.Queries[discovery:])
		telemetry, exporters = c.assemble(readings, places, releases), recognised(readings)
	}
	switch {
	case c.firstFailure != nil:
		return "", nil, c.firstFailure
	case telemetry.Empty():
		return "", nil, fmt.Errorf("%s answers, but has no metrics of any service from the last %s: check that it scrapes them, and the source's selector and tenant",
			s.client, promDuration(checkSpan))
	}

	return c.describe(ctx, found, telemetry) + "; " + c.describeExporters(exporters, passedOver), measured(telemetry.Series, exporters), nil
}

func (c *collection) describeExporters(exporters []*catalogue.Exporter, passedOver int) string {
	var names []string
	for _, e := range exporters {
		names = append(names, e.Name)
	}
	slices.Sort(names)
	text := fmt.Sprintf("exporters: %s; %s left unread", cmp.Or(strings.Join(slices.Compact(names), ", "), "none recognized"),
		digest.Count(passedOver, "metric"))
	if c.overBudget {
		text += ", some for want of queries: narrow the selector or raise max_queries"
	}
	return text
}

func (c *collection) describe(ctx context.Context, found *inventory, telemetry *signals.Telemetry) string {
	var services, naming, roles []string
	present := map[signals.Role]bool{}
	for _, series := range telemetry.Series {
		addService(&services, series.Service.String())
		present[series.Meaning().Role] = true
	}
	for _, f := range found.families {
		for _, example := range f.examples {
			addService(&naming, found.resolver.SchemeOf(nil, example).Name)
		}
	}
	for _, checked := range checkedRoles {
		if present[checked.role] {
			roles = append(roles, checked.name)
		}
	}
	if len(roles) == 0 {
		roles = []string{"none recognized"}
	}
	slices.Sort(services)
	return fmt.Sprintf("%s; %s (%s) by label %s; %s; signals: %s", c.version(ctx), digest.Count(len(services), "service"), some(services),
		some(naming), digest.Count(len(found.names), "metric"), strings.Join(roles, ", "))
}

// version is as the server reports it: a compatible one may give the version
// of Prometheus that it imitates, or none.
func (s *Source) version(ctx context.Context) string {
	build, err := fetch[struct{ Version string }](ctx, s.client, "/api/v1/status/buildinfo", nil)
	if err != nil || build.Version == "" {
		return "version not reported"
	}
	return "reports version " + build.Version
}

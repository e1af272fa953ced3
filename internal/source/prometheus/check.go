package prometheus

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"korvus/internal/engine/digest"
	"korvus/internal/engine/signals"
)

// checkSpan is how much of the recent past Check reads.
const checkSpan = 30 * time.Minute

var checkedRoles = []struct {
	role signals.Role
	name string
}{
	{signals.RoleLatency, "latency"}, {signals.RoleErrors, "errors"}, {signals.RoleLoad, "load"}, {signals.RoleCPU, "CPU"},
	{signals.RoleMemory, "memory"}, {signals.RoleSaturation, "saturation"}, {signals.RoleRestarts, "restarts"}, {signals.RoleUp, "up"},
}

// Check reads the last half hour as a sweep would, and says in one line what
// it found. Its error says how to mend the source.
func (s *Source) Check(ctx context.Context) (string, error) {
	now := time.Now().UTC()
	c := &collection{Source: s, window: signals.Window{Start: now.Add(-checkSpan), End: now}, dialect: dialect{scope: s.scope}}
	found, err := c.discover(ctx)
	if err != nil && (c.firstFailure != nil || err.Error() != c.nothingFound().Error()) {
		return "", err
	}
	telemetry := &signals.Telemetry{}
	if err == nil {
		telemetry = c.assemble(c.read(ctx, found), c.locate(ctx, found), nil)
	}
	switch {
	case c.firstFailure != nil:
		return "", c.firstFailure
	case telemetry.Empty():
		return "", fmt.Errorf("%s answers, but has no metrics of any service from the last %s: check that it scrapes them, and the source's selector and tenant",
			s.client, promDuration(checkSpan))
	}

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
	return fmt.Sprintf("%s; %s (%s) by label %s; %s; signals: %s", s.version(ctx), digest.Count(len(services), "service"), some(services),
		some(naming), digest.Count(len(found.names), "metric"), strings.Join(roles, ", ")), nil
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

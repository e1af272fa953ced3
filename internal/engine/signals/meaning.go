package signals

import (
	"regexp"
	"strings"
)

// Role is what a metric says about its owner.
type Role int

// The roles. A change in latency, errors or success is harm that users feel;
// the others can explain harm.
const (
	RoleOther Role = iota
	RoleLatency
	RoleErrors
	RoleSuccess
	RoleUp
	RoleRestarts
	RoleLoad
	RoleCPU
	RoleMemory
	RoleSaturation
	RoleIO
	// RoleStatus is for what only a mechanism's check can judge.
	RoleStatus
)

func (r Role) isResource() bool { return r == RoleCPU || r == RoleMemory || r == RoleSaturation }

// Unit is what a metric's values are counted in.
type Unit int

// The units. UnitRatio runs from 0 to 1, and UnitPercent from 0 to 100.
const (
	UnitNone Unit = iota
	UnitSeconds
	UnitMilliseconds
	UnitBytes
	UnitBytesPerSecond
	UnitRatio
	UnitPercent
	UnitPerSecond
)

// Meaning is what a series measures.
type Meaning struct {
	// Quantity is empty where nothing tells.
	Quantity Quantity
	Role     Role
	Unit     Unit
	// Outbound marks a measure of the owner's calls to others.
	Outbound bool
	// OfNode marks a measure of the host rather than of the service on it.
	OfNode bool
	// Tail marks a high percentile, which a few requests can move.
	Tail bool
	// Mean marks an average.
	Mean bool
	// Total marks a name that a counter would have.
	Total bool
}

// Classify reads a metric's meaning from the words in its name, however they are
// spelled. A source that derives a series says so with a suffix: ":rate",
// ":mean", ":p50", ":p99", ":error_ratio" or ":ratio".
func Classify(metric string) Meaning {
	name, labels, _ := strings.Cut(metric, "{")
	w := words(name)
	role := w.role()
	if role == RoleLoad && failedStatus.MatchString(labels) {
		role = RoleErrors
	}
	return Meaning{
		Quantity: w.quantity(role),
		Role:     role,
		Unit:     w.unit(role),
		Outbound: w.has("client", "outbound", "egress", "upstream", "outgoing") && !role.isResource(),
		OfNode:   len(w) > 0 && (w[0] == "node" || w[0] == "host"),
		Tail:     w.has("p90", "p95", "p99", "p999", "90", "95", "99", "max") || strings.Contains(labels, `quantile="0.9`),
		Mean:     w.has("mean"),
		Total:    w.endsWith("total") || w.endsWith("count"),
	}
}

// As returns the meaning with a quantity that is known from elsewhere.
func (m Meaning) As(q Quantity) Meaning {
	known, ok := quantities[q]
	if !ok {
		return m
	}
	// A resource may be reported as a share of its capacity.
	if known.role.isResource() && m.Unit == UnitRatio {
		known.unit = m.Unit
	}
	return Meaning{Quantity: q, Role: known.role, Unit: known.unit, Tail: m.Tail && q == Latency, Mean: m.Mean}
}

var failedStatus = regexp.MustCompile(`(code|status)\w*="5`)

func (w wordList) role() Role {
	timed := w.has("latency", "duration", "rt", "rtt", "elapsed", "delay") ||
		w.has("response", "request") && w.has("time", "seconds", "ms") && !w.has("cpu", "per") ||
		w.has("p50", "p90", "p95", "p99", "mean") && w.has("seconds", "ms")
	switch {
	case len(w) == 1 && w[0] == "up", w.has("ready", "healthy") && !w.has("not", "time", "message"), w.has("replica") && w.has("available"):
		return RoleUp
	case w.has("restart", "oom", "crash"):
		return RoleRestarts
	case w.has("error", "5xx", "rejected", "dropped", "timeouts"):
		return RoleErrors
	case w.has("availability"), w.has("success") && w.has("rate", "ratio", "percent") && !w.has("total", "count"):
		return RoleSuccess
	case w.has("gc"):
		return RoleOther
	case w.has("cpu", "throttled"):
		return RoleCPU
	case w.has("memory", "heap", "rss") && !w.has("cache", "free", "available"):
		return RoleMemory
	case w.has("queue", "pool", "pending", "wait", "backlog", "lag", "saturation", "flight", "connection", "socket", "thread", "fds", "pressure", "filesystem", "busy"):
		return RoleSaturation
	case timed && !w.has("count") && !w.endsWith("rate"):
		return RoleLatency
	case w.has("disk", "io", "fs", "network", "syscall", "bytes", "packet", "memory"):
		return RoleIO
	case timed, w.has("request", "rps", "calls", "throughput", "traffic", "workload", "load", "ops", "handled"):
		return RoleLoad
	}
	return RoleOther
}

func (w wordList) quantity(role Role) Quantity {
	switch {
	case role == RoleUp && len(w) == 1:
		return Scraped
	case role == RoleRestarts && w.has("oom"):
		return OOMKills
	case role == RoleCPU && w.has("throttled"):
		return Throttling
	case role == RoleSaturation && w.has("backlog", "lag") && !w.has("replica", "loop"):
		return Backlog
	}
	return quantityByRole[role]
}

var quantityByRole = map[Role]Quantity{
	RoleLatency: Latency, RoleErrors: Errors, RoleSuccess: Errors, RoleUp: Ready, RoleRestarts: Restarts, RoleLoad: Requests, RoleCPU: CPU, RoleMemory: Memory,
}

func (w wordList) unit(role Role) Unit {
	rate := w.endsWith("rate")
	switch {
	case w.has("percent"):
		return UnitPercent
	case w.has("ratio"):
		return UnitRatio
	case w.has("bytes") && rate:
		return UnitBytesPerSecond
	case rate && w.has("count", "total") && (role != RoleCPU || !w.has("seconds")), w.has("rps"):
		return UnitPerSecond
	case rate:
		return UnitNone
	case w.has("bytes"):
		return UnitBytes
	case w.has("ms"):
		return UnitMilliseconds
	case w.has("seconds") && !w.has("per"), role == RoleLatency && w.endsWith("s"):
		return UnitSeconds
	case role == RoleLatency && (w.has("spanmetrics") || w.has("http") && w.has("request") && w.has("duration")):
		return UnitSeconds // by these conventions, though the name may not say so
	}
	return UnitNone
}

// Meaning returns what the series measures.
func (s *Series) Meaning() Meaning { return Classify(s.Metric).As(s.Quantity) }

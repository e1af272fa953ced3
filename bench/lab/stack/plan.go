//go:build linux

// Package stack runs the shop, its stores, their exporters and Prometheus as
// real processes, in Linux namespaces of their own.
package stack

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"korvus/bench/lab/shop"
)

// Roles are the parts of the stack. Scenarios speak of roles; telemetry knows
// only the names that a seed gives them.
var Roles = []string{
	"proxy", "storefront", "catalog", "checkout", "inventory", "shipping", "reports", "payments", "tax",
	"pgbouncer", "postgres", "replica", "mariadb", "redis", "rabbitmq", "node",
}

var namesByRole = map[string][]string{
	"proxy":      {"edge", "gateway", "lb", "ingress"},
	"storefront": {"storefront", "web", "frontend", "shop-ui"},
	"catalog":    {"catalog", "products", "listing-api", "search"},
	"checkout":   {"checkout", "orders", "order-svc", "purchase"},
	"inventory":  {"inventory", "stock", "warehouse", "availability"},
	"shipping":   {"shipping", "fulfilment", "dispatcher", "label-worker"},
	"reports":    {"reports", "analytics", "exports", "backoffice"},
	"payments":   {"payments", "billing", "psp", "card-gateway"},
	"tax":        {"tax", "vat-rates", "fraud-check", "geo"},
	"pgbouncer":  {"pgbouncer", "pooler", "db-pool", "pgb"},
	"postgres":   {"orders-db", "pg-main", "postgres", "ledger"},
	"replica":    {"orders-ro", "pg-standby", "read-db", "follower"},
	"mariadb":    {"products-db", "mysql", "maria", "prices"},
	"redis":      {"cache", "redis", "page-store", "kv"},
	"rabbitmq":   {"rabbitmq", "broker", "bus", "mq"},
	"node":       {"vm-01", "host-a", "prod-3", "box7"},
}

// Plan is all that a seed decides about a stack.
type Plan struct {
	Seed  uint64
	Names map[string]string
	// Proxy is "nginx" or "haproxy".
	Proxy string
	// Convention is one of four ways to label targets: see labels.
	Convention int
	Dialect    int
	Scrape     time.Duration
	// Rate is the usual load, in requests a second.
	Rate          float64
	ClientMetrics bool
	JSONLogs      bool
	// CauseAlerts adds rules on the stores to those on what users feel.
	CauseAlerts bool
	// NamedVolumes mounts each service's volume at a path that tells whose it is.
	NamedVolumes bool
}

// NewPlan returns the same plan for the same seed.
func NewPlan(seed uint64) Plan {
	random := rand.New(rand.NewPCG(seed, 1))
	p := Plan{Seed: seed, Names: map[string]string{}}
	for _, role := range Roles {
		p.Names[role] = namesByRole[role][random.IntN(len(namesByRole[role]))]
	}
	// Rotating, not drawing, lets a few seeds cover every convention.
	p.Convention, p.Dialect = int((seed+seed/4)%4), int(seed)%len(shop.Dialects)
	p.Proxy = []string{"nginx", "haproxy"}[random.IntN(2)]
	p.Scrape = time.Duration(3+random.IntN(3)) * time.Second
	p.Rate = 11 + 6*random.Float64()
	p.ClientMetrics, p.JSONLogs, p.NamedVolumes = random.IntN(2) == 0, random.IntN(2) == 0, random.IntN(2) == 0
	p.CauseAlerts = random.IntN(3) == 0
	return p
}

// Address is the role's own loopback address.
func (Plan) Address(role string) string {
	return fmt.Sprint("127.0.1.", 10+slices.Index(Roles, role))
}

// Dir holds the role's config and data.
func (p Plan) Dir(role string) string { return "/run/lab/" + p.Names[role] }

// Volume is the small file system that the role writes to.
func (p Plan) Volume(role string) string {
	if p.NamedVolumes {
		return "/srv/" + p.Names[role]
	}
	return fmt.Sprint("/srv/data", slices.Index(Roles, role))
}

// HTTP names the services' request metrics.
func (p Plan) HTTP() shop.Dialect { return shop.Dialects[p.Dialect] }

// Window is the range of the alert rules' rates.
func (p Plan) Window() time.Duration { return 4 * p.Scrape }

// Owner is the label that says whose a series is.
func (p Plan) Owner() string { return []string{"job", "service", "job", "app"}[p.Convention] }

// labels are those of a target that describes role. The exporter is empty where
// the role serves its own metrics.
func (p Plan) labels(role, exporter string, port int) map[string]string {
	name := p.Names[role]
	switch p.Convention {
	case 0:
		return map[string]string{"job": name, "instance": fmt.Sprintf("%s:%d", name, port)}
	case 1:
		if exporter == "" {
			return map[string]string{"job": "apps", "service": name}
		}
		return map[string]string{"job": exporter, "service": name}
	case 2:
		if exporter != "" {
			name += "-exporter"
		}
		return map[string]string{"job": name, "env": "prod"}
	}
	random := rand.New(rand.NewPCG(p.Seed, uint64(slices.Index(Roles, role))))
	suffix := func(n int) string {
		const letters = "bcdfghjklmnpqrstvwxz2456789"
		var b strings.Builder
		for range n {
			b.WriteByte(letters[random.IntN(len(letters))])
		}
		return b.String()
	}
	return map[string]string{"job": "kubernetes-pods", "namespace": "shop", "app": name, "pod": name + "-" + suffix(9) + "-" + suffix(5)}
}

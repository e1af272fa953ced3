package topology

import (
	"testing"

	"korvus/internal/engine/catalogue"
	"korvus/internal/engine/signals"
)

func TestAnAlertIsAboutItsSubject(t *testing.T) {
	for _, c := range []struct {
		expression    string
		labels        Labels
		service, node string
	}{
		{`redis_up == 0`, Labels{"job": "sessions-exporter"}, "sessions", ""},
		{`sum(rate(http_requests_total{app="web", code="500"}[5m])) > 1`, nil, "web", ""},
		{`kafka_consumergroup_lag > 100`, Labels{"job": "kafka-exporter", "consumergroup": "mailer"}, "mailer", ""},
		{`kube_deployment_status_replicas_available == 0`, Labels{"namespace": "prod", "deployment": "cart", "pod": "kube-state-metrics-0"}, "prod/cart", ""},
		{`node_filesystem_avail_bytes < 1e9`, Labels{"job": "node", "instance": "n1:9100"}, "", "n1:9100"},
		{`probe_success == 0`, Labels{"job": "blackbox", "instance": "https://pay.example.com/health"}, "pay.example.com", ""},
		{`{app="cart"} |= "not PromQL"`, Labels{"namespace": "prod", "pod": "cart-7d9f8b6c54-x2k4p"}, "prod/cart", ""},
	} {
		got := Resolver{}.Alert(signals.Alert{Expression: c.expression, Labels: c.labels}, catalogue.Builtin())
		if got.Service.String() != c.service || got.Node != c.node {
			t.Errorf("%s is about %+v, want service %q and node %q", c.expression, got, c.service, c.node)
		}
	}
}

func shop() *Graph {
	web, orders := signals.Service{Name: "web"}, signals.Service{Name: "orders"}
	return New(&signals.Telemetry{
		Calls: []signals.Call{{Caller: web, Callee: orders}},
		Series: []signals.Series{
			{Service: signals.Service{Name: "ledger"}, Kind: signals.KindDatabase, Component: "postgresql"},
			{Service: signals.Service{Name: "reports"}},
		},
	})
}

func TestWhomAnErrorNames(t *testing.T) {
	g := shop()
	for line, want := range map[string]string{
		`Get "http://orders.shop.svc:8080/": EOF`:           "orders",
		`calling orders: dial tcp ledger:5432: i/o timeout`: "ledger",
		`dial tcp 10.0.0.9:5432: connection refused`:        "ledger",
		`redis: connection pool timeout`:                    "redis",
		`Post "https://tax.example.com/v1": timeout`:        "tax.example.com",
		`no such row in table orders`:                       "",
		`panic at orders.go:120`:                            "",
		`bad input, see https://docs.example.com/errors`:    "",
	} {
		got := ""
		if about := NewMentions(g, catalogue.Builtin()).In(line, g.Named("web")); len(about) == 1 {
			got = about[0].Name
		}
		if got != want {
			t.Errorf("%s names %q, want %q", line, got, want)
		}
	}
}

func TestDependence(t *testing.T) {
	g := shop()
	depends := func(from, on string) float64 { return g.Dependence(g.Named(from), nil)(g.Named(on)) }
	if depends("web", "orders") != 1 || depends("orders", "web") != 0 || depends("ledger", "orders") != 0 {
		t.Error("an observed call should run one way, and a store should depend on nothing")
	}
	if store, peer := depends("orders", "ledger"), depends("orders", "reports"); store <= peer || peer == 0 {
		t.Errorf("with nothing observed, a store is depended on at %g and a service at %g", store, peer)
	}
}

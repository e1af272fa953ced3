// Package cluster simulates a day in a small Kubernetes cluster, since no kubelet runs in the lab.
// Its series have the names and labels of kube-prometheus-stack, and its alerts come from a real Prometheus.
package cluster

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"korvus/internal/engine/signals"
)

// step is the simulation's resolution. Every scrape interval is a multiple of it.
const step = 15 * time.Second

const (
	mib        = 1 << 20
	gib        = 1 << 30
	nodeCores  = 2
	nodeMemory = 8 * gib
)

type cluster struct {
	random *rand.Rand
	now    time.Time
	// interval is the time between scrapes of the applications.
	interval     time.Duration
	naming       naming
	symptomsOnly bool
	nodes        []*node
	// workloads has callers before their callees. tree holds those of them that serve users, the entry first.
	workloads, tree                          []*workload
	ingress, dns, database, batch, idle, job *workload
	// load is the users' usual requests a second. It is multiplied by the daily drift and by crowd, which moves toward surge.
	load, crowd, surge float64
	dnsFailing         float64
	addresses          int
	store              store
	logs               []signals.LogLine
}

type node struct {
	name, ip string
	// downSince is zero while the node runs.
	downSince, booted time.Time
	// demand is the cores that its pods ask for, and diskBusy the share of time that its disk works.
	demand, memory, diskBusy float64
}

type claim struct {
	name           string
	capacity, used float64
	// growth is in bytes a second.
	growth float64
}

type call struct {
	to *workload
	// share is the part of the caller's requests that need this call.
	share float64
}

// answer is how a pod, or a workload on average, responds.
type answer struct{ seconds, failing float64 }

type workload struct {
	name, namespace, kind string
	caller                *workload
	calls                 []call
	claim                 *claim
	// work is its own seconds on a request, cost the processor's part of them, and memory a pod's usual bytes.
	work, cost, memory   float64
	replicas, generation int
	template             template
	replicaSets          []string
	pods                 []*pod
	rate                 float64
	answer               answer
	injected             injected
}

// injected is what an event does to all of a workload's pods, whatever their template.
type injected struct {
	// growth is in bytes a second.
	growth, cores, diskBusy float64
	crashing, probeFailing  bool
	strayErrors             int
}

func newCluster(seed uint64) *cluster {
	c := &cluster{random: rand.New(rand.NewPCG(seed, 0x6b3873)), store: store{series: map[seriesID]*series{}}}
	// These go by remainders, so that a few consecutive seeds cover them all.
	c.interval = []time.Duration{15 * time.Second, 30 * time.Second, time.Minute}[seed%3]
	c.naming, c.symptomsOnly = namings[(seed+seed/3)%3], seed%2 == 0
	c.load, c.crowd, c.surge = c.between(6, 16), 1, 1
	format := pick(c, "worker-%d", "ip-10-0-1-%d.ec2.internal", "aks-pool1-31415926-vmss0000%d", "k8s-node%d")
	for i := range 3 + c.random.IntN(2) {
		host := 11 + 9*i + c.random.IntN(9)
		c.nodes = append(c.nodes, &node{name: fmt.Sprintf(format, host), ip: fmt.Sprint("10.0.1.", host)})
	}
	shuffle(c, c.nodes)
	c.addWorkloads()
	return c
}

func (c *cluster) addWorkloads() {
	namespace, suffix := pick(c, "prod", "shop", "default", "apps", "platform"), pick(c, "", "", "-api", "-svc", "-service")
	names := shuffle(c, []string{"orders", "billing", "accounts", "search", "pricing", "booking", "shipping", "ledger", "profiles", "stock", "quotes"})
	c.ingress = c.add("ingress-nginx-controller", "ingress-nginx", "Deployment", 1)
	c.ingress.work, c.ingress.template.cpuLimit, c.ingress.template.image = 0.001, 0, "registry.k8s.io/ingress-nginx/controller"
	c.tree = []*workload{c.add(pick(c, "web", "gateway", "storefront", "portal"), namespace, "Deployment", 2+c.random.IntN(2))}
	c.connect(c.ingress, c.tree[0], 1)
	services := 3
	// Frequent scrapes of a large cluster would not fit the size of a recording.
	if c.interval == time.Minute {
		services += 1 + c.random.IntN(2)
	}
	for _, name := range names[:services] {
		w := c.add(name+suffix, namespace, "Deployment", 2)
		c.connect(pick(c, c.tree[max(0, len(c.tree)-2):]...), w, c.between(0.6, 1))
		c.tree = append(c.tree, w)
	}
	c.database = c.add(pick(c, "postgres", "main-db", "pg-primary"), namespace, "StatefulSet", 1)
	c.database.work, c.database.template.image, c.database.template.minor = 0.004, "docker.io/library/postgres", 4
	c.database.claim = &claim{name: "data-" + c.database.name + "-0", capacity: 20 * gib, used: c.between(9, 14) * gib, growth: 2000}
	c.connect(c.victim(), c.database, 1)
	c.batch = c.add(pick(c, "transcoder", "indexer", "report-worker"), pick(c, namespace, "batch"), "Deployment", 1)
	c.batch.template.cpuLimit = 0
	c.batch.claim = &claim{name: c.batch.name + "-files", capacity: 50 * gib, used: 46 * gib, growth: 300}
	c.idle = c.add(pick(c, "admin", "backoffice", "preview"), namespace, "Deployment", 2)
	c.job = c.add(pick(c, "nightly-export", "reconcile", "send-invoices"), namespace, "CronJob", 0)
	c.job.template.cpuLimit = 0
	c.dns = c.add("coredns", "kube-system", "Deployment", 2)
	c.dns.memory, c.dns.cost = 24*mib, 0.0002
	c.dns.template.image, c.dns.template.cpuLimit, c.dns.template.memoryLimit = "registry.k8s.io/coredns/coredns", 0, 170*mib
	c.dns.template.memoryRequest = 70 * mib
}

func (c *cluster) add(name, namespace, kind string, replicas int) *workload {
	limit := pick(c, 256.0, 512, 1024) * mib
	w := &workload{
		name: name, namespace: namespace, kind: kind, replicas: replicas,
		work: c.between(0.008, 0.03), cost: c.between(0.006, 0.012), memory: limit * c.between(0.3, 0.55),
	}
	c.apply(w, template{
		image: "registry.example.com/" + name, minor: 2 + c.random.IntN(10),
		cpuLimit: pick(c, 0.5, 1), memoryLimit: limit, memoryRequest: limit / 2,
	})
	c.workloads = append(c.workloads, w)
	return w
}

func (c *cluster) connect(from, to *workload, share float64) {
	from.calls, to.caller = append(from.calls, call{to, share}), from
}

// victim is a service behind the entry.
func (c *cluster) victim() *workload { return pick(c, c.tree[1:]...) }

func (c *cluster) between(low, high float64) float64 { return low + (high-low)*c.random.Float64() }

func (c *cluster) noisy(value, spread float64) float64 {
	return value * math.Exp(spread*c.random.NormFloat64())
}

// whole rounds at random, so that rare events still happen.
func (c *cluster) whole(expected float64) float64 { return math.Floor(expected + c.random.Float64()) }

func (c *cluster) text(alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[c.random.IntN(len(alphabet))]
	}
	return string(text)
}

func pick[T any](c *cluster, options ...T) T { return options[c.random.IntN(len(options))] }

func shuffle[T any](c *cluster, items []T) []T {
	c.random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

package signals

import (
	"maps"
	"slices"
)

// Quantity is what a series measures, whatever its exporter calls it.
type Quantity string

// The quantities. docs/catalogue.md says what each one means.
const (
	Requests       Quantity = "requests"
	Errors         Quantity = "errors"
	ErrorShare     Quantity = "error_share"
	Latency        Quantity = "latency"
	QueuedRequests Quantity = "queued_requests"

	Alive         Quantity = "alive"
	Scraped       Quantity = "scraped"
	Probed        Quantity = "probed"
	Ready         Quantity = "ready"
	Restarts      Quantity = "restarts"
	OOMKills      Quantity = "oom_kills"
	OOMKilled     Quantity = "oom_killed"
	CrashBackoff  Quantity = "crash_backoff"
	ImageBackoff  Quantity = "image_backoff"
	Unschedulable Quantity = "unschedulable"
	ProbeFailures Quantity = "probe_failures"

	CPU         Quantity = "cpu"
	Throttling  Quantity = "throttling"
	Memory      Quantity = "memory"
	GCTime      Quantity = "gc_time"
	Descriptors Quantity = "descriptors"
	Threads     Quantity = "threads"
	DiskUsed    Quantity = "disk_used"
	InodesUsed  Quantity = "inodes_used"
	DiskBusy    Quantity = "disk_busy"
	DiskTraffic Quantity = "disk_traffic"

	NetworkTraffic  Quantity = "network_traffic"
	LostPackets     Quantity = "lost_packets"
	RoundTrip       Quantity = "round_trip"
	DNSErrors       Quantity = "dns_errors"
	Resolves        Quantity = "resolves"
	CertificateLife Quantity = "certificate_life"

	Connections        Quantity = "connections"
	RefusedConnections Quantity = "refused_connections"
	PoolUsed           Quantity = "pool_used"
	PoolWaiters        Quantity = "pool_waiters"
	PoolWaits          Quantity = "pool_waits"
	ActiveQueries      Quantity = "active_queries"
	QueryTime          Quantity = "query_time"
	SlowQueries        Quantity = "slow_queries"
	RowsRead           Quantity = "rows_read"
	TransactionAge     Quantity = "transaction_age"
	BlockingLocks      Quantity = "blocking_locks"
	LockWaiters        Quantity = "lock_waiters"
	LockWaits          Quantity = "lock_waits"
	ReplicationLag     Quantity = "replication_lag"
	ReplicaBacklog     Quantity = "replica_backlog"
	Replicating        Quantity = "replicating"
	CacheMemory        Quantity = "cache_memory"
	Evictions          Quantity = "evictions"
	MissShare          Quantity = "miss_share"
	Backlog            Quantity = "backlog"
	Consumers          Quantity = "consumers"
	Jobs               Quantity = "jobs"

	// A value above zero of these is a change, and is delivered as one.
	Reloads   Quantity = "reloads"
	Revisions Quantity = "revisions"
)

var quantities = map[Quantity]struct {
	role Role
	unit Unit
	// negligible is an amount that tells nothing, where one holds on any system.
	negligible float64
	// phrase puts a value, which replaces %s, into words.
	phrase string
}{
	Requests:       {RoleLoad, UnitPerSecond, 0, "requests arrive at %s"},
	Errors:         {RoleErrors, UnitPerSecond, 0, "errors occur at %s"},
	ErrorShare:     {RoleErrors, UnitRatio, 0, "%s of requests fail"},
	Latency:        {RoleLatency, UnitSeconds, 0, "requests take %s"},
	QueuedRequests: {RoleSaturation, UnitNone, 1, "%s requests wait their turn"},

	Alive:         {RoleUp, UnitRatio, 0, "%s of it is up"},
	Scraped:       {RoleUp, UnitRatio, 0, "%s of its scrapes succeed"},
	Probed:        {RoleUp, UnitRatio, 0, "%s of its probes succeed"},
	Ready:         {RoleUp, UnitRatio, 0, "%s of its pods are ready"},
	Restarts:      {RoleRestarts, UnitNone, 0, "restarts: %s"},
	OOMKills:      {RoleRestarts, UnitNone, 0, "kills for want of memory: %s"},
	OOMKilled:     {RoleStatus, UnitNone, 0, "containers whose last exit was OOMKilled: %s"},
	CrashBackoff:  {RoleStatus, UnitNone, 0, "containers in CrashLoopBackOff: %s"},
	ImageBackoff:  {RoleStatus, UnitNone, 0, "containers that wait for their image: %s"},
	Unschedulable: {RoleStatus, UnitNone, 0, "pods that fit on no node: %s"},
	ProbeFailures: {RoleStatus, UnitPerSecond, 0.005, "probes fail at %s"},

	CPU:         {RoleCPU, UnitNone, 0.02, "it uses %s cores"},
	Throttling:  {RoleCPU, UnitRatio, 0.05, "it is throttled in %s of periods"},
	Memory:      {RoleMemory, UnitBytes, 8 << 20, "it holds %s of memory"},
	GCTime:      {RoleSaturation, UnitRatio, 0.02, "%s of its time goes on collecting garbage"},
	Descriptors: {RoleSaturation, UnitNone, 10, "%s file descriptors are open"},
	Threads:     {RoleSaturation, UnitNone, 20, "it runs %s threads or goroutines"},
	DiskUsed:    {RoleSaturation, UnitBytes, 0, "%s are used"},
	InodesUsed:  {RoleSaturation, UnitNone, 0, "%s inodes are used"},
	DiskBusy:    {RoleSaturation, UnitRatio, 0.1, "the disk is busy %s of the time"},
	DiskTraffic: {RoleIO, UnitBytesPerSecond, 256 << 10, "it reads or writes %s"},

	NetworkTraffic:  {RoleIO, UnitBytesPerSecond, 0, "its network carries %s"},
	LostPackets:     {RoleStatus, UnitPerSecond, 0.2, "packets are lost or sent again at %s"},
	RoundTrip:       {RoleStatus, UnitSeconds, 0.02, "it takes %s to answer a scrape or probe"},
	DNSErrors:       {RoleErrors, UnitRatio, 0, "%s of lookups fail"},
	Resolves:        {RoleUp, UnitRatio, 0, "%s of its lookups give an address"},
	CertificateLife: {RoleStatus, UnitSeconds, 0, "its certificate has %s left"},

	Connections:        {RoleSaturation, UnitNone, 5, "%s connections are open"},
	RefusedConnections: {RoleStatus, UnitPerSecond, 0.01, "it refuses connections at %s"},
	PoolUsed:           {RoleSaturation, UnitNone, 2, "%s pooled connections are in use"},
	PoolWaiters:        {RoleSaturation, UnitNone, 1, "%s callers wait for a connection"},
	PoolWaits:          {RoleSaturation, UnitPerSecond, 0.1, "callers have to wait for a connection at %s"},
	ActiveQueries:      {RoleSaturation, UnitNone, 1, "%s queries are running or waiting"},
	QueryTime:          {RoleSaturation, UnitSeconds, 0.005, "queries take %s"},
	SlowQueries:        {RoleSaturation, UnitPerSecond, 0.05, "slow queries are counted at %s"},
	RowsRead:           {RoleIO, UnitPerSecond, 1000, "rows are read at %s"},
	TransactionAge:     {RoleStatus, UnitSeconds, 1, "a transaction has been open for %s"},
	BlockingLocks:      {RoleStatus, UnitNone, 0, "blocking locks held or awaited: %s"},
	LockWaiters:        {RoleSaturation, UnitNone, 0.5, "%s queries wait for a lock"},
	LockWaits:          {RoleSaturation, UnitPerSecond, 0.1, "queries meet a lock at %s"},
	ReplicationLag:     {RoleStatus, UnitSeconds, 1, "it is %s behind its primary"},
	ReplicaBacklog:     {RoleStatus, UnitBytes, 1 << 10, "a replica has %s of its log yet to apply"},
	Replicating:        {RoleStatus, UnitRatio, 0, "%s of its replication runs"},
	CacheMemory:        {RoleStatus, UnitBytes, 0, "it holds %s"},
	Evictions:          {RoleStatus, UnitPerSecond, 0.05, "keys are evicted at %s"},
	MissShare:          {RoleStatus, UnitRatio, 0.02, "%s of reads miss"},
	Backlog:            {RoleStatus, UnitNone, 5, "%s messages wait"},
	Consumers:          {RoleStatus, UnitNone, 0, "consumers: %s"},
	Jobs:               {RoleLoad, UnitPerSecond, 0, "it takes messages at %s"},

	Reloads:   {RoleStatus, UnitNone, 0, "config reloads: %s"},
	Revisions: {RoleStatus, UnitNone, 0, "new revisions: %s"},
}

// Quantities lists every quantity, by name.
func Quantities() []Quantity { return slices.Sorted(maps.Keys(quantities)) }

// Negligible returns an amount that tells nothing on any system, or zero.
func (q Quantity) Negligible() float64 { return quantities[q].negligible }

// Phrase returns a clause about the quantity, with %s where its value belongs.
func (q Quantity) Phrase() string { return quantities[q].phrase }

package signals

import "testing"

func TestClassify(t *testing.T) {
	for metric, want := range map[string]Meaning{
		"http_server_request_duration_seconds:p99":         {Role: RoleLatency, Unit: UnitSeconds, Tail: true},
		"http_server_requests_seconds:mean":                {Role: RoleLatency, Unit: UnitSeconds, Mean: true},
		"http.client.request.duration:mean":                {Role: RoleLatency, Unit: UnitSeconds, Mean: true, Outbound: true},
		"istio_request_duration_milliseconds:p50":          {Role: RoleLatency, Unit: UnitMilliseconds},
		"http_server_request_duration_seconds_count:rate":  {Role: RoleLoad, Unit: UnitPerSecond},
		"http_server_request_duration_seconds:error_ratio": {Role: RoleErrors, Unit: UnitRatio},
		"container_cpu_usage_seconds_total:rate":           {Role: RoleCPU},
		"container_network_receive_bytes_total:rate":       {Role: RoleIO, Unit: UnitBytesPerSecond},
		"node_memory_used:ratio":                           {Role: RoleMemory, Unit: UnitRatio, OfNode: true},
		"db_client_connection_pending_requests":            {Role: RoleSaturation},
		"SuccessRate(%)":                                   {Role: RoleSuccess, Unit: UnitPercent},
		"HighErrorRate":                                    {Role: RoleErrors},
		"up":                                               {Role: RoleUp},
		"widgets":                                          {},
	} {
		got := Classify(metric)
		if want.Quantity = got.Quantity; got != want {
			t.Errorf("Classify(%q) = %+v, want %+v", metric, got, want)
		}
	}
}

func TestSpellingChangesNoMeaning(t *testing.T) {
	for quantity, spellings := range map[Quantity][]string{
		Latency:  {"request_latency_ms", "requestLatencyMs", "request.latency.ms", "REQUESTLATENCYMS", "req-latency-ms"},
		Errors:   {"error_count", "errorCount", "errorcount", "err_cnt"},
		Memory:   {"memory_usage_bytes", "memoryUsageBytes", "memoryusagebytes", "mem_usage_bytes"},
		CPU:      {"cpu_usage", "CpuUsage", "cpuusage"},
		Restarts: {"pod_restarts", "podRestarts", "podrestarts"},
	} {
		want := Classify(spellings[0])
		for _, spelling := range spellings {
			if got := Classify(spelling); got != want || got.Quantity != quantity {
				t.Errorf("Classify(%q) = %+v, want %+v, which is %s", spelling, got, want, quantity)
			}
		}
	}
}

package mechanism

import (
	"korvus/internal/engine/deviation"
	"korvus/internal/engine/report"
	"korvus/internal/engine/signals"
)

// A name does not resolve.
func init() {
	register(Check{
		Name: "dns_failure", Trouble: deviation.Errors,
		Explains: []report.Mechanism{"process_down", "code_error", "network_delay"},
		State:    "has a failing name lookup",
		Mitigate: "Restore the DNS record or server behind {name}. Do not restart its callers, which may still hold a good address.",
		Confirm: map[string]string{
			Anywhere: "dig {name}",
		},
		signs: []sign{
			failingLookups,
			together(sure, failingLookups, loggedCalling(possible, lookupPhrases...).on(every(signals.KindService))),
			// When the resolver itself fails, the names that it fails on are not at fault.
			anyOf(gone(signals.Resolves, sure), reported(sure, lookupPhrases...), logged(likely, lookupPhrases...)).unless(anyOf(failingLookups, gone(signals.Scraped, sure), gone(signals.Ready, sure)).on(every(signals.KindDNS))),
		},
	})
}

var (
	failingLookups = rose(signals.DNSErrors, 3, 0.05, sure)
	lookupPhrases  = []string{
		"no such host", "nxdomain", "servfail", "name or service not known", "enotfound", "eai_again", "unknownhostexception",
		"failure in name resolution", "could not resolve host", "could not translate host name", "server misbehaving", ":53: ",
	}
)

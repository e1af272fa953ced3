package mechanism

import (
	"korvus/internal/engine/deviation"
	"korvus/internal/engine/report"
	"korvus/internal/engine/signals"
)

// A certificate is past its date.
func init() {
	register(Check{
		Name: "certificate_expired", Trouble: deviation.Errors,
		Explains: []report.Mechanism{"process_down", "code_error"},
		State:    "has an expired certificate",
		Mitigate: "Renew the certificate of {name}, and reload what serves it. Do not turn off verification in its callers.",
		Confirm: map[string]string{
			Anywhere: "openssl s_client -connect {name}:443 </dev/null | openssl x509 -noout -dates",
		},
		signs: []sign{
			gone(signals.CertificateLife, sure),
			measured(signals.CertificateLife, sure, endsAtExpiry),
			reported(sure, expiryPhrases...),
			logged(likely, expiryPhrases...),
		},
	})
}

var expiryPhrases = []string{"certificate has expired", "certificate expired", "cert_has_expired", "certificateexpired", "expired certificate"}

// endsAtExpiry is for a probe, which stops reporting the date once the handshake fails.
func endsAtExpiry(r *deviation.Reading) Verdict {
	const lastMinutes = 300
	return holds(r.Missing > 0 && r.Last < lastMinutes, false)
}

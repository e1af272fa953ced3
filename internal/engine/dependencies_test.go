package engine

import (
	"slices"
	"strings"
	"testing"

	"korvus/internal/engine/signals"
)

func TestDeclaredCallsTakeTheTelemetrysNames(t *testing.T) {
	named := func(text string) signals.Service {
		if namespace, name, ok := strings.Cut(text, "/"); ok {
			return signals.Service{Name: name, Namespace: namespace}
		}
		return signals.Service{Name: text}
	}
	telemetry := &signals.Telemetry{Logs: []signals.LogLine{{Service: named("shared/redis")}}}
	for _, name := range []string{"prod/web", "test/web", "prod/db", "test/db"} {
		telemetry.Series = append(telemetry.Series, signals.Series{Service: named(name)})
	}
	var declared []signals.Call
	for _, pair := range [][2]string{{"web", "db"}, {"prod/web", "redis"}, {"test/web", "bank"}, {"batch", "mail"}} {
		declared = append(declared, signals.Call{Caller: named(pair[0]), Callee: named(pair[1])})
	}
	calls, note := declaredCalls(declared, telemetry)
	var got []string
	for _, call := range calls {
		got = append(got, call.Caller.String()+">"+call.Callee.String())
	}
	if want := []string{"prod/web>prod/db", "test/web>test/db", "prod/web>shared/redis", "test/web>bank"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if !strings.HasSuffix(note, ": bank, batch, mail.") {
		t.Errorf("the note is %q", note)
	}
}

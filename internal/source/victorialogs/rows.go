package victorialogs

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"korvus/internal/engine/topology"
	"korvus/internal/source/labelset"
	"korvus/internal/source/logs"
)

// decodeRows reads a JSON object a line. Those with a time and a message are log lines.
func decodeRows(body []byte, serviceLabels []string) (logs.Reply, error) {
	var reply logs.Reply
	streams := map[string]*logs.Stream{}
	for row := range bytes.Lines(body) {
		var fields topology.Labels
		if err := json.Unmarshal(row, &fields); err != nil {
			return reply, err
		}
		at, err := time.Parse(time.RFC3339Nano, fields["_time"])
		if err != nil || fields["_msg"] == "" {
			reply.Rows = append(reply.Rows, string(bytes.TrimSpace(row)))
			continue
		}
		stream := streams[fields["_stream"]]
		if stream == nil {
			stream = logs.NewStream(streamLabels(fields["_stream"]), serviceLabels)
			streams[fields["_stream"]] = stream
		}
		// Other fields come second: a "pod" there may be one that the line is about.
		if preferred := fields.First(serviceLabels...); stream.Service.Name == "" || preferred != "" && preferred != stream.Name.Label {
			stream = logs.NewStream(fields, serviceLabels)
		}
		reply.Entries = append(reply.Entries, logs.Entry{LogLine: logs.NewLine(at, message(fields), fields), Stream: stream})
	}
	return reply, nil
}

func streamLabels(text string) topology.Labels {
	labels := topology.Labels{}
	matchers, _ := labelset.ParseSelector(text) // Without them, the line's fields name the service.
	for _, m := range matchers {
		labels[m.Label] = m.Value
	}
	return labels
}

// message puts back what matters of a JSON line that the server took apart.
func message(fields topology.Labels) string {
	text := fields["_msg"]
	if strings.HasPrefix(text, "missing _msg field") {
		text = cmp.Or(fields.Value("msg", "message", "body", "log", "event"), text)
	}
	if cause := fields.Value("error", "err", "exception_message", "error_message"); cause != "" {
		text += ": " + cause
	}
	return text
}

package archive

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"korvus/internal/engine/signals"
)

func alertsFile(caseIndex int) string { return fmt.Sprintf("alerts-%02d.json", caseIndex+1) }

func saveAlerts(folder string, cases []Case) error {
	for i, c := range cases {
		if len(c.Alerts) == 0 {
			continue
		}
		text, err := json.MarshalIndent(c.Alerts, "", "  ")
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, alertsFile(i)), append(text, '\n'), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// ReadAlerts reads a file that the alert column of cases.csv names.
func ReadAlerts(path string) ([]signals.Alert, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read a case's alerts: %w", err)
	}
	var alerts []signals.Alert
	if err := json.Unmarshal(text, &alerts); err != nil {
		return nil, fmt.Errorf("read the alerts in %s: %w", path, err)
	}
	return alerts, nil
}

package kubernetes

import (
	"slices"
	"strings"

	"korvus/internal/engine/signals"
)

// classify says what sort of change a new template is. before is nil for a workload's first.
func classify(before, after *template) (kind signals.ChangeKind, version, previous string) {
	// The application's containers come first, so that theirs is the version.
	containers := slices.Concat(after.Spec.Containers, after.Spec.InitContainers)
	if before == nil {
		if len(containers) > 0 {
			_, version = splitImage(containers[0].Image)
		}
		return signals.ChangeRelease, version, ""
	}
	earlier := byName(before.Spec.containers())
	for _, c := range containers {
		if old, existed := earlier[c.Name]; existed && old.Image != c.Image {
			version, previous = versionsOf(c.Image, old.Image)
			return signals.ChangeRelease, version, previous
		}
	}
	switch {
	case slices.ContainsFunc(containers, func(c container) bool { return earlier[c.Name].Name == "" }):
		kind = signals.ChangeRelease
	case slices.Equal(differences(before, after), []string{restartRequested}):
		kind = signals.ChangeRestart
	default:
		kind = signals.ChangeConfig
	}
	return kind, "", ""
}

// versionsOf returns two images' tags, or the whole images where the tags do not tell them apart.
func versionsOf(image, oldImage string) (version, previous string) {
	repository, version := splitImage(image)
	oldRepository, previous := splitImage(oldImage)
	if repository != oldRepository || version == previous {
		return image, oldImage
	}
	return version, previous
}

// splitImage gives the tag as the version, or else the start of the digest.
func splitImage(image string) (repository, version string) {
	const shortDigest = len("sha256:") + 12
	repository, digest, pinned := strings.Cut(image, "@")
	// A colon before the last slash is a registry's port.
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		return repository[:colon], repository[colon+1:]
	}
	if pinned {
		return repository, digest[:min(len(digest), shortDigest)]
	}
	return repository, "latest"
}

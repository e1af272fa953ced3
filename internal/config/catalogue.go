package config

// Catalogue lists the team's own catalogue files, and folders of them, which come
// before the built-in ones. Default: none, so other metrics are judged by their names.
type Catalogue []Path

func (c Catalogue) validate(at scope) {
	for i, path := range c {
		if path == "" {
			at.index(i).fail("is empty: name a file or a folder")
		}
		checkExists(at.index(i), path)
	}
}

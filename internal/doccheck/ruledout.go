package doccheck

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"

	"korvus/internal/engine/evidence"
	"korvus/internal/engine/verify"
)

const ruledOutHeading = "Ruled out"

// ruledOutLine is a service and its mechanisms, with a NUL for each link. It has no room for a figure.
var ruledOutLine = regexp.MustCompile(`^[^\x00]+: [A-Za-z ]+( \x00)+(, [A-Za-z ]+( \x00)+)*$`)

// checkRuledOut reports whether a block lists passed checks. Those state no
// figure, so it is enough that each citation leads to lines of evidence.
func (r *reportCheck) checkRuledOut(b block) bool {
	var line strings.Builder
	var citations []*citation
	for _, s := range b.spans {
		switch {
		case s.citation == nil:
			line.WriteString(s.text)
		case evidenceLink.MatchString(s.citation.path):
			line.WriteByte(0)
			citations = append(citations, s.citation)
		default:
			return false
		}
	}
	if b.node.Parent().Kind() != ast.KindListItem || !ruledOutLine.MatchString(line.String()) {
		return false
	}
	if !r.checkCitations(citations) {
		return true
	}
	for _, c := range citations {
		cite := evidence.Citation{ID: strings.TrimSuffix(path.Base(c.path), ".txt"), First: c.first, Last: c.last}
		if _, err := verify.Resolve([]string{cite.String()}, func(string) ([]string, bool) { return c.file.lines, true }); err != nil {
			r.fail(c.line, UnsupportedClaim, fmt.Errorf("nothing is ruled out: %w", err))
		}
	}
	return true
}

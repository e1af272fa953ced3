package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"korvus/internal/engine/report"
	"korvus/internal/engine/signals"
)

// Sizes on the map, in SVG units. Names are in a monospaced font.
const (
	boxHeight  = 40.0
	boxPadding = 10.0
	cellWidth  = 7.3
	nameCells  = 30
	columnGap  = 44.0
	rowGap     = 12.0
	mapMargin  = 2.0
)

// maxShrunkWidth is the widest map that stays legible when shrunk to fit a phone. A wider one scrolls.
const maxShrunkWidth = 420

// drawnMap is a service map laid out in SVG coordinates.
type drawnMap struct {
	width, height float64
	boxes         []drawnBox
	calls         []drawnCall
}

type drawnBox struct {
	*vertex
	name, label, note, class string
}

type drawnCall struct {
	path             string
	blamed, inferred bool
}

// named reports whether a name on the map is the hypothesis's suspect.
func named(h *report.Hypothesis, name string) bool {
	return h.Kind != report.KindNode && (name == h.Service || name == signals.Service{Name: h.Service, Namespace: h.Namespace, Cluster: h.Cluster}.String())
}

// rankOf counts the hypotheses from 1, and is 0 for a service that none names.
func rankOf(r *report.Report, name string) int {
	return 1 + slices.IndexFunc(r.Hypotheses, func(h report.Hypothesis) bool { return named(&h, name) })
}

func drawMap(r *report.Report) drawnMap {
	var m drawnMap
	var g layered
	byName := map[string]*vertex{}
	for _, s := range r.Map.Services {
		box := drawnBox{name: s.Name, label: shorten(s.Name, r.Map.Services)}
		box.note, box.class = standing(r, s)
		box.vertex = g.add(2*boxPadding+cellWidth*max(float64(ansi.StringWidth(box.label)), 0.85*float64(len(box.note))), boxHeight)
		byName[s.Name], m.boxes = box.vertex, append(m.boxes, box)
	}
	var way []string
	if len(r.Hypotheses) > 0 {
		way = r.Hypotheses[0].Path
	}
	var plain, blamed []*edge
	inferred := map[*edge]bool{}
	for _, call := range r.Map.Calls {
		from, to := byName[call.Caller], byName[call.Callee]
		if from == nil || to == nil || from == to {
			continue
		}
		e := g.join(from, to)
		inferred[e] = call.Inferred
		if onPath(call, way) {
			blamed = append(blamed, e)
		} else {
			plain = append(plain, e)
		}
	}
	m.width, m.height = g.arrange()
	for i, e := range slices.Concat(plain, blamed) {
		m.calls = append(m.calls, drawnCall{curve(e), i >= len(plain), inferred[e]})
	}
	return m
}

// standing says in words what a box's colour does.
func standing(r *report.Report, s report.MappedService) (note, class string) {
	if s.Harm != "" {
		class = "harmed"
	}
	switch rank := rankOf(r, s.Name); {
	case rank == 1 && blamed(r) != nil:
		return "likely cause", "cause"
	case rank > 0:
		return strings.TrimSuffix(fmt.Sprintf("suspect %d, %s", rank, s.Harm), ", "), class
	case s.Harm == "":
		return "no harm seen", ""
	}
	return s.Harm, class
}

// shorten drops the words at either end that all the long names share, and then the middle.
func shorten(name string, all []report.MappedService) string {
	if ansi.StringWidth(name) <= nameCells {
		return name
	}
	sharedBy := func(has func(name, part string) bool, part string) bool {
		long, having := 0, 0
		for _, s := range all {
			if ansi.StringWidth(s.Name) > nameCells {
				if long++; has(s.Name, part) {
					having++
				}
			}
		}
		return long > 1 && having == long
	}
	from, to := 0, len(name)
	for i, r := range name {
		switch {
		case !strings.ContainsRune("-_./", r):
		case sharedBy(strings.HasPrefix, name[:i+1]):
			from = i + 1
		case to == len(name) && sharedBy(strings.HasSuffix, name[i:]):
			to = i
		}
	}
	label := name[from:to]
	if from > 0 {
		label = "…" + label
	}
	if to < len(name) {
		label += "…"
	}
	if width := ansi.StringWidth(label); width > nameCells {
		return ansi.Truncate(label, nameCells/2, "…") + ansi.TruncateLeft(label, width-nameCells/2, "")
	}
	return label
}

// curve runs from left to right through an edge's stops, with an arrowhead at the callee.
func curve(e *edge) string {
	var path strings.Builder
	first, last := e.stops[0], e.stops[len(e.stops)-1]
	x, y := first.x+first.width, first.middle()
	if e.backward {
		fmt.Fprintf(&path, "M%.1f %.1fm6-4l-6 4l6 4", x, y)
	}
	fmt.Fprintf(&path, "M%.1f %.1f", x, y)
	for _, v := range e.stops[1:] {
		half := (x + v.x) / 2
		fmt.Fprintf(&path, "C%.1f %.1f %.1f %.1f %.1f %.1fH%.1f", half, y, half, v.middle(), v.x-7, v.middle(), v.x-1)
		if x, y = v.x+v.width, v.middle(); v != last {
			fmt.Fprintf(&path, "H%.1f", x)
		}
	}
	if !e.backward {
		path.WriteString("m-6-4l6 4l-6 4")
	}
	return path.String()
}

// describeMap is the map for someone who cannot see it.
func describeMap(m *report.Map) string {
	var calls []string
	for _, c := range m.Calls {
		call := c.Caller + " calls " + c.Callee
		if c.Inferred {
			call += " (inferred)"
		}
		calls = append(calls, call)
	}
	return strings.Join(calls, "; ")
}

func mapCaption(r *report.Report) string {
	text := "Arrows lead from callers to the services that they call."
	if len(r.Hypotheses) > 0 && len(r.Hypotheses[0].Path) > 1 {
		text += " The heavy line joins the leading suspect to the symptom."
	}
	if slices.ContainsFunc(r.Map.Calls, func(c report.Call) bool { return c.Inferred }) {
		text += " A dashed line is a call inferred from error messages."
	}
	if shown := len(r.Map.Services); shown < r.Audit.Swept.Services {
		text += fmt.Sprintf(" These are %d of %d services.", shown, r.Audit.Swept.Services)
	}
	return text
}

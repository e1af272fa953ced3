package topology

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"korvus/internal/engine/catalogue"
	"korvus/internal/engine/signals"
)

// Mentions finds whom an error message is about. It is not safe for concurrent use.
type Mentions struct {
	byName map[string][]*Entity
	// stores holds the entities of each component, with what their clients' errors look like.
	stores    []component
	externals map[string]*Entity
}

type component struct {
	entities []*Entity
	ports    []int
	words    *regexp.Regexp
}

// NewMentions knows the graph's entities, and the catalogue's components.
func NewMentions(g *Graph, known *catalogue.Catalogue) *Mentions {
	m := &Mentions{byName: map[string][]*Entity{}, externals: map[string]*Entity{}}
	for _, e := range g.Entities {
		if !e.IsNode() {
			m.byName[strings.ToLower(e.Name)] = append(m.byName[strings.ToLower(e.Name)], e)
		}
	}
	for _, exporter := range known.Exporters {
		if exporter.Mentions == "" {
			continue
		}
		c := component{ports: exporter.Ports, words: regexp.MustCompile("(?i)" + exporter.Mentions)}
		c.entities = slices.DeleteFunc(slices.Clone(g.Entities), func(e *Entity) bool {
			return e.Component != exporter.Component && (e.Component != "" || !c.words.MatchString(e.Name))
		})
		if len(c.entities) == 0 {
			name := signals.Service{Name: exporter.Component}
			c.entities = []*Entity{{Service: name, Kind: exporter.Entity.Kind, Component: name.Name, Label: name.Name}}
		}
		m.stores = append(m.stores, c)
	}
	return m
}

var (
	// address matches a name where a client's error would have one: in a URL, after a word that introduces it, or before a port or a verb.
	address = regexp.MustCompile(`(?i)(?:://(?:[^/@\s"]*@)?|\b(?:lookup|host|upstream|server|peer|ENOTFOUND|UnknownHostException|resolve|calling|(?:call|request|connect|connecting|connection) to)[=:"\\' ]+)([a-z][\w.-]*\w)|\b([a-z][\w.-]*\w)(?::\d{2,5}| (?:answered|returned|responded|replied|timed out|(?:is )?unavailable))\b`)
	// certainHost has a scheme, or the words of a failed connection or lookup, before it.
	certainHost = regexp.MustCompile(`(?i)(?:\b(?:https?|grpc|tcp|amqps?|rediss?|postgres(?:ql)?|mysql|mongodb)://(?:[^/@\s"]*@)?|\b(?:lookup|dial tcp|ENOTFOUND|ECONNREFUSED|UnknownHostException:) )([a-z][\w.-]*\w)`)
	port        = regexp.MustCompile(`(?::|port[= ])(\d{4,5})\b`)
	// network keeps a link in a message from being taken for a dependency.
	network = regexp.MustCompile(`(?i)refused|time[d ]*out|deadline|no such host|ENOTFOUND|UnknownHost|reset|unreachable|unavailable|certificate|\b50[0234]\b|EOF`)
)

// In returns the entities that a line may be about, or nil. There are several when it tells only
// their kind. A host that nothing else mentions becomes an entity that is not observed.
func (m *Mentions) In(line string, writer *Entity) []*Entity {
	// An error wraps its cause, so the last name is the deepest.
	for _, match := range slices.Backward(address.FindAllStringSubmatch(line, -1)) {
		if e := m.host(match[1]+match[2], writer); e != nil && e != writer {
			return []*Entity{e}
		}
	}
	if found := m.ofComponent(line); found != nil && !slices.Contains(found, writer) {
		return found
	}
	for _, match := range slices.Backward(certainHost.FindAllStringSubmatch(line, -1)) {
		if name := addressed(signals.Service{Name: strings.ToLower(match[1])}); network.MatchString(line) && name.Name != "localhost" && m.host(match[1], writer) == nil {
			if m.externals[name.Name] == nil {
				m.externals[name.Name] = &Entity{Service: name, Kind: signals.KindEndpoint, Label: name.Name}
			}
			return []*Entity{m.externals[name.Name]}
		}
	}
	return nil
}

// host finds an entity by a host's whole name or its first part, in the writer's namespace if several fit.
func (m *Mentions) host(name string, writer *Entity) *Entity {
	name = strings.ToLower(name)
	first, rest, _ := strings.Cut(name, ".")
	fits := m.byName[name]
	namespace, _, _ := strings.Cut(rest, ".")
	inNamespace := slices.ContainsFunc(m.byName[first], func(e *Entity) bool { return e.Namespace == rest })
	if fits == nil && (inNamespace || privateDomain.MatchString(name)) {
		fits = m.byName[first]
	}
	for _, wanted := range []string{namespace, writer.Namespace} {
		if i := slices.IndexFunc(fits, func(e *Entity) bool { return e.Namespace == wanted }); i >= 0 {
			return fits[i]
		}
	}
	if len(fits) != 1 {
		return nil
	}
	return fits[0]
}

// privateDomain keeps api.vendor.com, or api.go:120, from being taken for the service api.
var privateDomain = regexp.MustCompile(`\.(svc|local|localdomain|localhost|internal|lan|consul|test|corp|home)(\.|$)`)

func (m *Mentions) ofComponent(line string) []*Entity {
	for _, c := range m.stores {
		for _, match := range port.FindAllStringSubmatch(line, -1) {
			if number, _ := strconv.Atoi(match[1]); slices.Contains(c.ports, number) {
				return c.entities
			}
		}
	}
	for _, c := range m.stores {
		if c.words.MatchString(line) {
			return c.entities
		}
	}
	return nil
}

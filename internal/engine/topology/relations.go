package topology

import (
	"maps"
	"slices"

	"korvus/internal/engine/signals"
)

// Callers returns those that call or use the entity.
func (g *Graph) Callers(e *Entity) []*Entity { return g.callers[e] }

// Callees returns those that the entity calls or uses.
func (g *Graph) Callees(e *Entity) []*Entity { return g.callees[e] }

// Inferred reports whether only an error message shows a call.
func (g *Graph) Inferred(caller, callee *Entity) bool { return g.inferred[[2]*Entity{caller, callee}] }

// Hosts returns the nodes that an entity runs on. Where there is only one node, everything does.
func (g *Graph) Hosts(e *Entity) []*Entity { return g.hosts[e] }

// Tenants returns the entities that run on a node.
func (g *Graph) Tenants(node *Entity) []*Entity { return g.tenants[node] }

func (g *Graph) place() {
	g.hosts, g.tenants = map[*Entity][]*Entity{}, map[*Entity][]*Entity{}
	for _, e := range g.Entities {
		names := maps.Values(e.Pods)
		if len(g.nodes) == 1 && !e.IsNode() && e.Observed {
			names = maps.Keys(g.nodes)
		}
		for _, name := range slices.Compact(slices.Sorted(names)) {
			if node := g.nodes[name]; node != nil {
				g.hosts[e], g.tenants[node] = append(g.hosts[e], node), append(g.tenants[node], e)
			}
		}
	}
}

// Placed reports whether a call into or out of the entity was observed or declared.
func (g *Graph) Placed(e *Entity) bool { return g.hasCaller(e) || g.hasCallee(e) }

func (g *Graph) hasCaller(e *Entity) bool {
	return slices.ContainsFunc(g.callers[e], func(caller *Entity) bool { return !g.inferred[[2]*Entity{caller, e}] })
}

func (g *Graph) hasCallee(e *Entity) bool {
	return slices.ContainsFunc(g.callees[e], func(callee *Entity) bool { return !g.inferred[[2]*Entity{e, callee}] })
}

// How likely a dependency is that nothing shows.
const (
	// usesStore is high, since calls to a store are seldom measured, and a store is there to be used.
	usesStore = 0.8
	// behindFront is for a service, seen from a proxy or from where users' trouble was noticed.
	behindFront = 0.7
	amongPeers  = 0.3
)

// Dependence returns how likely it is, from 0 to 1, that one entity depends on each
// other one. front is where trouble was noticed, and may be nil.
func (g *Graph) Dependence(from, front *Entity) func(on *Entity) float64 {
	below := Walk(from, g.Callees)
	return func(on *Entity) float64 {
		switch {
		case on == from || below[on] != nil:
			return 1
		case on.IsNode():
			return g.dependenceOnNode(from, below, on)
		case from.IsNode():
			if slices.Contains(g.Hosts(on), from) {
				return behindFront
			}
			return 0
		case from.Kind == signals.KindPooler && on.Kind == signals.KindDatabase:
			return usesStore
		case from.Kind.IsStore(), slices.Contains(g.callees[on], from), on.Kind == signals.KindProxy && from != front,
			g.hasCallee(from) && (g.hasCaller(on) || g.hasCallee(on)):
			return 0
		case on.Kind.IsStore() || on.Kind == signals.KindEndpoint:
			return usesStore
		case on == front:
			if from.Kind == signals.KindProxy {
				return behindFront
			}
			return 0
		case (from == front || from.Kind == signals.KindProxy) && !g.hasCallee(from):
			return behindFront
		}
		return amongPeers
	}
}

func (g *Graph) dependenceOnNode(from *Entity, below Reach, node *Entity) float64 {
	if from.IsNode() {
		return 0
	}
	for _, tenant := range g.Tenants(node) {
		if tenant == from || below[tenant] != nil {
			return 1
		}
	}
	if g.hasCallee(from) && len(g.Hosts(from)) > 0 {
		return amongPeers
	}
	return behindFront
}

// Reach maps each entity that a walk met to the one it came from.
type Reach map[*Entity]*Entity

// Walk goes breadth first from an entity, which it leaves out of the result.
func Walk(from *Entity, next func(*Entity) []*Entity) Reach {
	met := Reach{}
	for queue := []*Entity{from}; len(queue) > 0; queue = queue[1:] {
		for _, e := range next(queue[0]) {
			if e != from && met[e] == nil {
				met[e] = queue[0]
				queue = append(queue, e)
			}
		}
	}
	return met
}

// Path returns the entities from the walk's start to e.
func (r Reach) Path(e *Entity) []*Entity {
	var path []*Entity
	for ; e != nil; e = r[e] {
		path = append(path, e)
	}
	slices.Reverse(path)
	return path
}

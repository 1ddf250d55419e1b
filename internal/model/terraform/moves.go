package terraform

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/keyql/keyql/internal/text/lazy"
)

// move is a moved block, with whole addresses.
type move struct {
	from, to string
	at       hcl.Range
}

// whole reports whether every instance moves and keeps its key, as when neither address ends in one.
func (m *move) whole() bool { return !strings.HasSuffix(m.from, "]") && !strings.HasSuffix(m.to, "]") }

// refactor notes a moved, a removed or an import block.
func (e *evaluator) refactor(written *hclsyntax.Block) {
	b := (&block{evaluator: e, report: e.fail}).inner(written, written.Type, nil)
	if written.Type == "import" {
		if to := written.Body.Attributes["to"]; to != nil {
			e.module.Imported = append(e.module.Imported, b.prefix+b.staticReference(to.Expr))
		}
		return
	}
	from := b.endpoint("from")
	if written.Type == "moved" {
		e.moves = append(e.moves, &move{from: from, to: b.endpoint("to"), at: b.at})
		return
	}
	for _, nested := range written.Body.Blocks {
		if nested.Type != "lifecycle" || nested.Body.Attributes["destroy"] == nil {
			continue
		}
		if !b.inner(nested, nested.Type, nil).isTrue("destroy") {
			e.module.Released = append(e.module.Released, from)
		}
	}
}

// endpoint returns the whole address that an argument refers to.
func (b *block) endpoint(name string) string {
	if a := b.body.Attributes[name]; a != nil {
		if text, ok := b.reference(a.Expr); ok {
			return b.prefix + text
		}
	}
	b.fail(remarkAt(b.at, "%s needs the address of a resource or a module in %s", b.path, name))
	return ""
}

// followMoves finds every earlier address of each table and index, and of what is released.
func (e *evaluator) followMoves() {
	byTarget, mentioned := map[string][]*move{}, map[string]bool{}
	for _, m := range e.moves {
		byTarget[m.to] = append(byTarget[m.to], m)
		mentioned[withoutLastKey(m.from)], mentioned[withoutLastKey(m.to)] = true, true
	}
	var addresses []string
	for _, table := range e.module.Tables {
		addresses = append(addresses, table.Address)
		addresses = append(addresses, slices.Sorted(maps.Values(table.IndexAddresses))...)
	}
	for _, address := range addresses {
		e.trace(address, byTarget, nil, func(earlier string) { e.module.Moves[earlier] = address })
		// Terraform itself moves a resource that gains or loses count, unless a block says what becomes of it.
		switch resource := withoutLastKey(address); {
		case mentioned[resource]:
		case address == resource:
			e.module.Moves[resource+"[0]"] = resource
		case address == resource+"[0]":
			e.module.Moves[resource] = address
		}
	}
	for _, address := range addresses {
		delete(e.module.Moves, address)
	}
	for _, released := range slices.Clone(e.module.Released) {
		e.trace(released, byTarget, nil, func(earlier string) {
			e.module.Released = append(e.module.Released, earlier)
		})
	}
}

// trace undoes each move that leads to an address or to what holds it. A chain has no move twice.
func (e *evaluator) trace(address string, byTarget map[string][]*move, chain []*move, found func(earlier string)) {
	for end := 1; end <= len(address); end++ {
		rest := address[end:]
		if rest != "" && rest[0] != '.' && rest[0] != '[' {
			continue
		}
		for _, m := range byTarget[address[:end]] {
			if slices.Contains(chain, m) || strings.HasPrefix(rest, "[") && !m.whole() {
				continue
			}
			if e.traced++; e.traced > maxTraced || len(chain) == maxDepth {
				e.fail(remarkAt(m.at, "the moved blocks make too many chains, or one of more than %d moves", maxDepth))
				return
			}
			found(m.from + rest)
			e.trace(m.from+rest, byTarget, append(chain, m), found)
		}
	}
}

const keyPattern = `\[(?:\d+|"(?:[^"\\]|\\.)*")\]`

var anyKey, lastKey = lazy.Regexp(keyPattern), lazy.Regexp(keyPattern + `$`)

func withoutLastKey(address string) string { return lastKey().ReplaceAllString(address, "") }

// Within reports whether an address is, or is part of, a resource or a module.
// An outer address without keys takes in every instance.
func Within(address, outer string) bool {
	has := func(address string) bool {
		rest, ok := strings.CutPrefix(address, outer)
		return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
	}
	return has(address) || has(anyKey().ReplaceAllString(address, ""))
}

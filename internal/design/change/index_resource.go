package change

import (
	"cmp"
	"slices"

	"github.com/keyql/keyql/internal/model"
)

// isResource reports whether an index is a Terraform resource of its own on either side.
func (p *pair) isResource(index string) bool {
	return p.old != nil && p.old.IndexAddresses[index] != "" || p.next != nil && p.next.IndexAddresses[index] != ""
}

// followIndexResources keeps the indexes that the new side releases, and notes those whose address it changes.
func (p *pair) followIndexResources(side *model.Model) {
	if !p.sameFormat {
		return
	}
	p.indexMoves = map[string]kind{}
	next := &p.next.Definition
	for _, ix := range p.old.Definition.GlobalIndexes() {
		was, is := p.old.IndexAddresses[ix.Name], p.next.IndexAddresses[ix.Name]
		released := was != "" && side.Releases(was)
		switch {
		case next.Index(ix.Name) == nil && released:
			next.Indexes = append(slices.Clip(next.Indexes), ix)
		case next.Index(ix.Name) == nil, cmp.Or(side.Moves[was], was) == is, released && is == "":
		case is == "":
			p.indexMoves[ix.Name] = indexToBlock
		case was == "", released:
			if !side.Imports(is) {
				p.indexMoves[ix.Name] = indexToResource
			}
		default:
			p.indexMoves[ix.Name] = changeIndexAddress
		}
	}
}

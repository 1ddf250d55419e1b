package change

import (
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/schema"
)

// ignorable has, for each argument that ignore_changes can name, how a new definition keeps the old one's value.
var ignorable = map[string]func(next, old *schema.Definition){
	"name": func(next, old *schema.Definition) { next.Name = old.Name },
	"hash_key": func(next, old *schema.Definition) {
		next.Key.Attributes = slices.Concat(old.Key.Attributes[:1], next.Key.Attributes[1:])
	},
	"range_key": func(next, old *schema.Definition) {
		next.Key.Attributes = slices.Concat(next.Key.Attributes[:1], old.Key.Attributes[1:])
	},
	"attribute": keepTypes,
	"local_secondary_index": func(next, old *schema.Definition) {
		next.Indexes = slices.Concat(old.LocalIndexes(), next.GlobalIndexes())
	},
	"global_secondary_index": func(next, old *schema.Definition) {
		next.Indexes = slices.Concat(next.LocalIndexes(), old.GlobalIndexes())
	},
	"billing_mode": func(next, old *schema.Definition) {
		if next.Throughput.OnDemand() != old.Throughput.OnDemand() {
			kept, _ := (&schema.Table{Definition: *next}).WithThroughput("", old.Throughput) // it has been checked
			*next = kept.Definition
		}
	},
	"read_capacity": func(next, old *schema.Definition) {
		if !next.Throughput.OnDemand() && !old.Throughput.OnDemand() {
			next.Throughput.Read = old.Throughput.Read
		}
	},
	"write_capacity": func(next, old *schema.Definition) {
		if !next.Throughput.OnDemand() && !old.Throughput.OnDemand() {
			next.Throughput.Write = old.Throughput.Write
		}
	},
	"on_demand_throughput": func(next, old *schema.Definition) {
		next.Options.Limits.Maximum = old.Options.Limits.Maximum
	},
	"warm_throughput": func(next, old *schema.Definition) { next.Options.Limits.Warm = old.Options.Limits.Warm },
	"ttl":             func(next, old *schema.Definition) { next.Options.TTL = old.Options.TTL },
	"stream_enabled": func(next, old *schema.Definition) {
		if next.Options.Stream == "" || old.Options.Stream == "" {
			next.Options.Stream = old.Options.Stream
		}
	},
	"stream_view_type": func(next, old *schema.Definition) {
		if next.Options.Stream != "" && old.Options.Stream != "" {
			next.Options.Stream = old.Options.Stream
		}
	},
	"table_class": func(next, old *schema.Definition) { next.Options.Class = old.Options.Class },
	"deletion_protection_enabled": func(next, old *schema.Definition) {
		next.Options.DeletionProtection = old.Options.DeletionProtection
	},
	"server_side_encryption": func(next, old *schema.Definition) { next.Options.Encryption = old.Options.Encryption },
	"point_in_time_recovery": func(next, old *schema.Definition) {
		next.Options.PointInTimeRecovery = old.Options.PointInTimeRecovery
	},
	"tags":    func(next, old *schema.Definition) { next.Options.Tags = old.Options.Tags },
	"replica": func(next, old *schema.Definition) { next.Options.Replicas = old.Options.Replicas },
}

// flawed are the arguments that a flaw may be in. One that is ignored is never sent to DynamoDB.
var flawed = []string{"attribute", "billing_mode", "global_secondary_index", "local_secondary_index"}

// keepIgnored gives the new side the old one's value of whatever Terraform is told to ignore.
// A path into an argument, such as tags["team"], leaves the rest to change, so it hides nothing here.
func (p *pair) keepIgnored() {
	next, old := &p.next.Definition, &p.old.Definition
	stated := next.Clone()
	list := strings.TrimSpace(next.Options.Resource.IgnoreChanges)
	ignoresAttributes := list == "all"
	if list == "all" {
		p.next.Flaws = nil
		*next = old.Clone()
		next.Options.Resource = stated.Options.Resource
	}
	for name := range strings.SplitSeq(strings.TrimSuffix(strings.TrimPrefix(list, "["), "]"), ",") {
		name = strings.Trim(name, "\" \t\r\n")
		if keep := ignorable[name]; keep != nil {
			keep(next, old)
		}
		if slices.Contains(flawed, name) {
			p.next.Flaws = nil
		}
		ignoresAttributes = ignoresAttributes || name == "attribute"
	}
	if list != "" {
		p.restoreOtherResources(&stated)
		used := p.declared(next)
		p.mismatched = !ignoresAttributes &&
			slices.ContainsFunc(p.declared(&stated), func(name string) bool { return !slices.Contains(used, name) })
	}
}

// restoreOtherResources takes back what resources beside the table state, as its lifecycle has no say over them.
func (p *pair) restoreOtherResources(stated *schema.Definition) {
	next := &p.next.Definition
	next.Options.Limits.Scaled = stated.Options.Limits.Scaled
	next.Indexes = slices.DeleteFunc(slices.Clone(next.Indexes), func(ix schema.Index) bool {
		return p.isResource(ix.Name)
	})
	for _, ix := range stated.Indexes {
		if p.isResource(ix.Name) {
			next.Indexes = append(next.Indexes, ix)
		} else if kept := next.Index(ix.Name); kept != nil {
			kept.Limits.Scaled = ix.Limits.Scaled
		}
	}
}

// declared returns the names that the table's resource needs attribute blocks for.
func (p *pair) declared(table *schema.Definition) []string {
	names := schema.Names(table.Key.Attributes)
	for _, ix := range table.Indexes {
		if !p.isResource(ix.Name) {
			names = append(names, schema.Names(ix.Key.Attributes)...)
		}
	}
	return names
}

func keepTypes(next, old *schema.Definition) {
	kept := func(key schema.Key) schema.Key {
		key.Attributes = slices.Clone(key.Attributes)
		for _, was := range old.KeyAttributes() {
			if at := slices.Index(schema.Names(key.Attributes), was.Name); at >= 0 {
				key.Attributes[at] = was
			}
		}
		return key
	}
	next.Key = kept(next.Key)
	for i := range next.Indexes {
		next.Indexes[i].Key = kept(next.Indexes[i].Key)
	}
}

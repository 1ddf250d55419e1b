package change

import (
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/schema"
)

// ignorable has, for each argument that ignore_changes can name, how a new definition keeps the old one's value.
var ignorable = map[string]func(new, old *schema.Definition){
	"name": func(new, old *schema.Definition) { new.Name = old.Name },
	"hash_key": func(new, old *schema.Definition) {
		new.Key.Attributes = slices.Concat(old.Key.Attributes[:1], new.Key.Attributes[1:])
	},
	"range_key": func(new, old *schema.Definition) {
		new.Key.Attributes = slices.Concat(new.Key.Attributes[:1], old.Key.Attributes[1:])
	},
	"attribute": keepTypes,
	"local_secondary_index": func(new, old *schema.Definition) {
		new.Indexes = slices.Concat(old.LocalIndexes(), new.GlobalIndexes())
	},
	"global_secondary_index": func(new, old *schema.Definition) {
		new.Indexes = slices.Concat(new.LocalIndexes(), old.GlobalIndexes())
	},
	"billing_mode": func(new, old *schema.Definition) {
		if new.Throughput.OnDemand() != old.Throughput.OnDemand() {
			kept, _ := (&schema.Table{Definition: *new}).WithThroughput("", old.Throughput) // it has been checked
			*new = kept.Definition
		}
	},
	"read_capacity": func(new, old *schema.Definition) {
		if !new.Throughput.OnDemand() && !old.Throughput.OnDemand() {
			new.Throughput.Read = old.Throughput.Read
		}
	},
	"write_capacity": func(new, old *schema.Definition) {
		if !new.Throughput.OnDemand() && !old.Throughput.OnDemand() {
			new.Throughput.Write = old.Throughput.Write
		}
	},
	"on_demand_throughput": func(new, old *schema.Definition) {
		new.Options.Limits.Maximum = old.Options.Limits.Maximum
	},
	"warm_throughput": func(new, old *schema.Definition) { new.Options.Limits.Warm = old.Options.Limits.Warm },
	"ttl":             func(new, old *schema.Definition) { new.Options.TTL = old.Options.TTL },
	"stream_enabled": func(new, old *schema.Definition) {
		if new.Options.Stream == "" || old.Options.Stream == "" {
			new.Options.Stream = old.Options.Stream
		}
	},
	"stream_view_type": func(new, old *schema.Definition) {
		if new.Options.Stream != "" && old.Options.Stream != "" {
			new.Options.Stream = old.Options.Stream
		}
	},
	"table_class": func(new, old *schema.Definition) { new.Options.Class = old.Options.Class },
	"deletion_protection_enabled": func(new, old *schema.Definition) {
		new.Options.DeletionProtection = old.Options.DeletionProtection
	},
	"server_side_encryption": func(new, old *schema.Definition) { new.Options.Encryption = old.Options.Encryption },
	"point_in_time_recovery": func(new, old *schema.Definition) {
		new.Options.PointInTimeRecovery = old.Options.PointInTimeRecovery
	},
	"tags":    func(new, old *schema.Definition) { new.Options.Tags = old.Options.Tags },
	"replica": func(new, old *schema.Definition) { new.Options.Replicas = old.Options.Replicas },
}

// keepIgnored gives the new side the old one's value of whatever Terraform is told to ignore.
// A path into an argument, such as tags["team"], leaves the rest to change, so it hides nothing here.
func (p *pair) keepIgnored() {
	new, old := &p.new.Definition, &p.old.Definition
	stated := new.Clone()
	list := strings.TrimSpace(new.Options.Resource.IgnoreChanges)
	ignoresAttributes := list == "all"
	if list == "all" {
		*new = old.Clone()
		new.Options.Resource = stated.Options.Resource
	}
	for name := range strings.SplitSeq(strings.TrimSuffix(strings.TrimPrefix(list, "["), "]"), ",") {
		name = strings.Trim(name, "\" \t\r\n")
		if keep := ignorable[name]; keep != nil {
			keep(new, old)
		}
		ignoresAttributes = ignoresAttributes || name == "attribute"
	}
	if list != "" {
		p.restoreOtherResources(&stated)
		used := p.declared(new)
		p.mismatched = !ignoresAttributes &&
			slices.ContainsFunc(p.declared(&stated), func(name string) bool { return !slices.Contains(used, name) })
	}
}

// restoreOtherResources takes back what resources beside the table state, as its lifecycle has no say over them.
func (p *pair) restoreOtherResources(stated *schema.Definition) {
	new := &p.new.Definition
	new.Options.Limits.Scaled = stated.Options.Limits.Scaled
	new.Indexes = slices.DeleteFunc(slices.Clone(new.Indexes), func(ix schema.Index) bool { return p.isResource(ix.Name) })
	for _, ix := range stated.Indexes {
		if p.isResource(ix.Name) {
			new.Indexes = append(new.Indexes, ix)
		} else if kept := new.Index(ix.Name); kept != nil {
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

func keepTypes(new, old *schema.Definition) {
	kept := func(key schema.Key) schema.Key {
		key.Attributes = slices.Clone(key.Attributes)
		for _, was := range old.KeyAttributes() {
			if at := slices.Index(schema.Names(key.Attributes), was.Name); at >= 0 {
				key.Attributes[at] = was
			}
		}
		return key
	}
	new.Key = kept(new.Key)
	for i := range new.Indexes {
		new.Indexes[i].Key = kept(new.Indexes[i].Key)
	}
}

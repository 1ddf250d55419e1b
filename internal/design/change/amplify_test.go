package change

import (
	"testing"

	"github.com/keyql/keyql/internal/model"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

func TestAmplifyDoesWhatItIsPermitted(t *testing.T) {
	keyOn := func(name string) schema.Key {
		return schema.Key{Attributes: []schema.Attribute{{Name: name, Kind: value.KindString}}, Partitions: 1}
	}
	side := func(permits model.Amplify, key string, indexes ...string) *model.Model {
		table := schema.Definition{Name: "rooms", Key: keyOn(key)}
		table.Options.Resource = schema.Resource{ID: "Rooms", Type: "Custom::AmplifyDynamoDBTable"}
		for _, name := range indexes {
			table.Indexes = append(table.Indexes, schema.Index{Name: name, Key: keyOn(name)})
		}
		return &model.Model{
			Format: model.CloudFormation,
			Tables: []model.Table{{Definition: table, Address: "Rooms", Amplify: &permits}},
		}
	}
	branch, sandbox := model.Amplify{MayReplace: true}, model.Amplify{MayReplace: true, ReplaceForIndexes: true}
	for name, c := range map[string]struct {
		new  *model.Model
		want Risk
	}{
		"two indexes":           {side(branch, "id", "floor", "wing"), Safe},
		"an index in a sandbox": {side(sandbox, "id", "floor"), Destroys},
		"a key":                 {side(branch, "code"), Destroys},
		"a key without leave":   {side(model.Amplify{}, "code"), Rejected},
	} {
		changes := Compare(side(branch, "id"), c.new, CloudFormation).Changes()
		if len(changes) == 0 {
			t.Errorf("%s: no change", name)
		}
		for _, got := range changes {
			if got.Risk != c.want {
				t.Errorf("%s: got %v, want %s", name, got, c.want)
			}
		}
	}
}

package tables

import (
	"encoding/json"
	"hash/fnv"
	"strconv"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/wire/api"
)

// A table's resource policy is kept and reported. It is not enforced, since the server has no users to tell apart.

const (
	maxPolicySize = 20 << 10
	// noPolicy is the revision of a table that has none.
	noPolicy = "NO_POLICY"
)

type policyReply struct {
	Policy     string `json:",omitempty"`
	RevisionID string `json:"RevisionId,omitempty"`
}

func readPolicy(request api.Object, member string) string {
	policy := request.Text(member)
	var document map[string]json.RawMessage
	switch {
	case !request.Has(member):
	case len(policy) > maxPolicySize:
		request.Refuse(api.InvalidParameter("Maximum policy size of %d bytes exceeded", maxPolicySize))
	case json.Unmarshal([]byte(policy), &document) != nil || document == nil:
		request.Refuse(api.InvalidParameter("Invalid policy document: This policy contains invalid Json"))
	}
	return policy
}

func revisionOf(policy string) string {
	if policy == "" {
		return noPolicy
	}
	hash := fnv.New64a()
	hash.Write([]byte(policy))
	return strconv.FormatUint(hash.Sum64(), 10)
}

func errNoPolicy(c *api.Call) error {
	return api.Errorf("PolicyNotFoundException", "Resource-based policy not found for the provided ResourceArn: %s",
		c.Body.Text("ResourceArn"))
}

func getResourcePolicy(c *api.Call) (any, error) {
	table, err := readResource(c.Body).find(c)
	if err != nil {
		return nil, err
	}
	if table.Options.Policy == "" {
		return nil, errNoPolicy(c)
	}
	return policyReply{table.Options.Policy, revisionOf(table.Options.Policy)}, nil
}

// replacePolicy returns the policy that the table had.
func replacePolicy(c *api.Call, policy string) (replaced string, err error) {
	expected := c.Body.Text("ExpectedRevisionId")
	err = readResource(c.Body).alter(c, func(table *schema.Table) error {
		replaced = table.Options.Policy
		if expected != "" && expected != revisionOf(replaced) {
			return errNoPolicy(c)
		}
		table.Options.Policy = policy
		return nil
	})
	return replaced, err
}

func putResourcePolicy(c *api.Call) (any, error) {
	c.Body.Require("Policy")
	policy := readPolicy(c.Body, "Policy")
	_, err := replacePolicy(c, policy)
	return policyReply{RevisionID: revisionOf(policy)}, err
}

func deleteResourcePolicy(c *api.Call) (any, error) {
	deleted, err := replacePolicy(c, "")
	if deleted == "" {
		return api.Empty{}, err
	}
	return policyReply{RevisionID: revisionOf(deleted)}, err
}

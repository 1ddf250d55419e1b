package items

import (
	"hash/maphash"
	"sync"
	"time"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/value"
)

const (
	// tokenLife is how long a transaction that was made is not made again.
	tokenLife = 10 * time.Minute
	// maxTokens bounds the memory for them, since SDKs send one with every call. The oldest goes first.
	maxTokens = 50_000
)

// clientToken is a request's ClientRequestToken, and what the request asked for. The zero one is none.
type clientToken struct {
	name     string // with the operation, as each has its own
	request  uint64 // a hash
	restores uint64 // the engine's, when the request came
}

func (t clientToken) isGiven() bool { return t.name != "" }

var requestSeed = maphash.MakeSeed()

func readToken(c *api.Call) clientToken {
	const member, longest = "ClientRequestToken", 36
	c.Body.Length(member, 1, longest)
	if c.Body.Text(member) == "" {
		return clientToken{}
	}
	asked := c.Body.Raw().With("ReturnConsumedCapacity", value.Value{})
	return clientToken{
		c.Operation + " " + c.Body.Text(member), maphash.String(requestSeed, string(asked)), c.Engine.Restores(),
	}
}

// tokens remembers the transactions that are under way, and those that were made.
type tokens struct {
	mu       sync.Mutex
	byName   map[string]tokenUse
	made     []string // their names, oldest first
	restores uint64   // that they all have
}

type tokenUse struct {
	request    uint64
	expires    time.Time
	replayCost capacity.Usage // nil while it is under way
}

// claim returns what a replay costs if the transaction has been made. Otherwise the caller must make it, and settle.
func (t *tokens) claim(token clientToken, now time.Time) (capacity.Usage, error) {
	if token.name == "" {
		return nil, nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if token.restores > t.restores { // RESET DATABASE has undone them all
		t.byName, t.made, t.restores = nil, nil, token.restores
	}
	for len(t.made) > 0 && (len(t.made) > maxTokens || !now.Before(t.byName[t.made[0]].expires)) {
		delete(t.byName, t.made[0])
		t.made = t.made[1:]
	}
	use, known := t.byName[token.name]
	switch {
	case !known:
		if t.byName == nil {
			t.byName = map[string]tokenUse{}
		}
		t.byName[token.name] = tokenUse{request: token.request}
		return nil, nil
	case use.request != token.request:
		return nil, api.Errorf("IdempotentParameterMismatchException", "The request uses the same client token as a "+
			"previous, but non-identical request")
	case use.replayCost == nil:
		return nil, api.Errorf("TransactionInProgressException", "The transaction with the given request token is "+
			"already in progress")
	}
	return use.replayCost, nil
}

// settle ends a claim. Without a cost the transaction was not made, and its token is forgotten.
func (t *tokens) settle(token clientToken, now time.Time, replayCost capacity.Usage) {
	if token.name == "" {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if replayCost == nil || token.restores < t.restores {
		delete(t.byName, token.name)
		return
	}
	t.byName[token.name] = tokenUse{token.request, now.Add(tokenLife), replayCost}
	t.made = append(t.made, token.name)
}

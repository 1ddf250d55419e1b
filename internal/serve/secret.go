package serve

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/keyql/keyql/diag"
)

// CheckSecret refuses a secret that guards nothing, or that a header could not carry.
func CheckSecret(secret string) error {
	switch {
	case secret == "":
		return errors.New("the secret is empty")
	case strings.TrimSpace(secret) != secret || strings.ContainsFunc(secret, unicode.IsControl):
		return errors.New("the secret has a line break, a control character or a space at one end")
	}
	return nil
}

// admitBearer reports whether a request has one of the secrets, if any, as its token. If not, it has been answered.
func admitBearer(w http.ResponseWriter, r *http.Request, secrets []string) bool {
	if len(secrets) == 0 {
		return true
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	given := sha256.Sum256([]byte(strings.TrimSpace(token)))
	isToken := func(secret string) bool {
		right := sha256.Sum256([]byte(secret)) // hashes are compared, so that the time does not tell even the length
		return subtle.ConstantTimeCompare(given[:], right[:]) == 1
	}
	if strings.EqualFold(scheme, "Bearer") && slices.ContainsFunc(secrets, isToken) {
		return true
	}
	w.Header().Set("WWW-Authenticate", "Bearer")
	refuse(w, http.StatusUnauthorized, diag.New(diag.Unsupported, "/keyql takes no call without this server's secret").
		WithHint("send the header Authorization: Bearer $KEYQL_SECRET"))
	return false
}

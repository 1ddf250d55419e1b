package serve

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/keyql/keyql/diag"
)

// originPolicy keeps web pages out. Where no signature is checked, any page in the user's browser
// could otherwise use the tables, directly or by pointing its own name at loopback.
type originPolicy struct {
	host      string
	origins   []string
	localOnly bool // whether other machines are kept out too
}

// ParseOrigin returns a web page's address as a browser sends it in Origin.
func ParseOrigin(page string) (string, error) {
	u, err := url.Parse(strings.ToLower(page))
	if err != nil || u.Scheme == "" || u.Host == "" {
		return "", fmt.Errorf("%q is not a URL such as http://localhost:3000", page)
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(u.Host, usualPort), nil
}

// admit reports whether a request may go on. If not, it has been answered.
func (p originPolicy) admit(w http.ResponseWriter, r *http.Request) bool {
	origin := r.Header.Get("Origin")
	site := r.Header.Get("Sec-Fetch-Site") // "none" for an address that the user typed
	local, overTCP := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	switch {
	case overTCP && !local.IP.IsLoopback() && p.localOnly:
		refuse(w, http.StatusForbidden, diag.New(diag.Unsupported, "beyond loopback, a database file needs a secret").
			WithHint("serve it with server.HandlerWithSecret"))
		return false
	case overTCP && local.IP.IsLoopback() && !p.isThisMachine(r.Host):
		refuse(w, http.StatusForbidden,
			diag.New(diag.Unsupported, "on loopback, keyql does not answer for the host %.100q", r.Host).
				WithHint("call it as localhost or 127.0.0.1"))
		return false
	case origin == "" && (site == "" || site == "none"):
		return true
	case !slices.Contains(p.origins, origin):
		refuse(w, http.StatusForbidden,
			diag.New(diag.Unsupported, "keyql takes no request from the web page %.100q", origin).
				WithHint("keyql serve --allow-origin URL lets a page in"))
		return false
	}
	header := w.Header()
	header.Add("Vary", "Origin")
	header.Set("Access-Control-Allow-Origin", origin)
	header.Set("Access-Control-Expose-Headers", "X-Amzn-Requestid, X-Amz-Crc32, Date")
	if r.Method != http.MethodOptions {
		return true
	}
	header.Set("Access-Control-Allow-Methods", "GET, POST")
	header.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	header.Set("Access-Control-Max-Age", "600")
	return false
}

func (p originPolicy) isThisMachine(hostAndPort string) bool {
	host := (&url.URL{Host: hostAndPort}).Hostname()
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback() || address.IsUnspecified()
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	return host == "" || host == "localhost" || strings.HasSuffix(host, ".localhost") || strings.EqualFold(host, p.host)
}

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

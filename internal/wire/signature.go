package wire

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/wire/api"
)

const (
	// maxSkew is how far a signature's time may be from the machine's, as at AWS.
	maxSkew = 15 * time.Minute
	// dateLayout is the form of X-Amz-Date.
	dateLayout = "20060102T150405Z"
)

// authorization is the parts of a Signature Version 4 header.
type authorization struct{ credential, signedHeaders, signature string }

// parseAuthorization checks only the header's shape.
func parseAuthorization(header string) (a authorization, err error) {
	if header == "" {
		return a, api.Errorf(api.MissingToken, "Request is missing Authentication Token")
	}
	parts := [...]*string{&a.credential, &a.signature, &a.signedHeaders}
	for i, name := range [...]string{"Credential", "Signature", "SignedHeaders"} {
		_, rest, found := strings.Cut(header, name+"=")
		if !found {
			return a, api.Errorf(api.IncompleteSignature, "Authorization header requires '%s' parameter.", name)
		}
		text, _, _ := strings.Cut(rest, ",")
		*parts[i] = strings.TrimSpace(text)
	}
	return a, nil
}

// keyID returns what precedes the date, the region, the service and the end of the scope. It may have a slash itself.
func (a authorization) keyID() string {
	const scopeParts = 4
	parts := strings.Split(a.credential, "/")
	return strings.Join(parts[:max(1, len(parts)-scopeParts)], "/")
}

// signedRegion returns the region as the client wrote it, or nothing.
func (a authorization) signedRegion() string {
	scope, found := strings.CutSuffix(a.credential, "/dynamodb/aws4_request")
	if !found {
		return ""
	}
	return scope[strings.LastIndexByte(scope, '/')+1:]
}

// region returns one that is fit for an ARN.
func (a authorization) region() string {
	if region := a.signedRegion(); schema.Portable(region) {
		return region
	}
	return defaultRegion
}

// verify refuses a request unless one of the secrets has signed it lately, with its operation and its body.
// The access key's ID may be any.
func verify(r *http.Request, body string, secrets []string) error {
	given, err := parseAuthorization(r.Header.Get("Authorization"))
	if err != nil {
		return err
	}
	signedAt, err := signingTime(r)
	if err != nil {
		return err
	}
	names := strings.Split(given.signedHeaders, ";")
	if !slices.Contains(names, "x-amz-target") { // or else a DescribeTable could be sent again as a DeleteTable
		return api.Errorf(api.IncompleteSignature, "'X-Amz-Target' must be among the SignedHeaders.")
	}
	// A hash that the client states is never taken in place of the body's own.
	sum := sha256.Sum256([]byte(body))
	bodyHash := hex.EncodeToString(sum[:])
	for _, secret := range secrets {
		again, key := signedPart(r, names), aws.Credentials{SecretAccessKey: secret}
		// A signer is not shared, since it would keep the first secret's key, and one for each region that
		// callers name.
		err := v4.NewSigner().SignHTTP(r.Context(), key, again, bodyHash, "dynamodb", given.signedRegion(), signedAt)
		if err != nil {
			return err
		}
		right, err := parseAuthorization(again.Header.Get("Authorization"))
		if err == nil && subtle.ConstantTimeCompare([]byte(given.signature), []byte(right.signature)) == 1 {
			return nil
		}
	}
	return api.Errorf(api.InvalidSignature,
		"The signature does not match the request. Sign with the server's KEYQL_SECRET as the secret access key.")
}

// signingTime goes by the machine's clock, since the simulation's can be stopped or set back.
func signingTime(r *http.Request) (time.Time, error) {
	signedAt, err := time.Parse(dateLayout, r.Header.Get("X-Amz-Date"))
	if err != nil {
		return signedAt, api.Errorf(api.IncompleteSignature, "X-Amz-Date must be a time such as 20260131T235959Z.")
	}
	now := time.Now().UTC()
	if now.Sub(signedAt).Abs() <= maxSkew {
		return signedAt, nil
	}
	state := "expired"
	if signedAt.After(now) {
		state = "not yet current"
	}
	return signedAt, api.Errorf(api.InvalidSignature, "Signature %s: %s is over %g minutes from the server's time, %s",
		state, signedAt.Format(dateLayout), maxSkew.Minutes(), now.Format(dateLayout))
}

// signedPart returns a copy of the request with only the named headers, for the signer to change.
func signedPart(r *http.Request, names []string) *http.Request {
	part := &http.Request{Method: r.Method, URL: new(*r.URL), Host: r.Host, Header: http.Header{}}
	for _, name := range names {
		switch name {
		case "host", "x-amz-date": // the signer adds these
		case "content-length":
			part.ContentLength = r.ContentLength
		default:
			// The signer skips User-Agent, which some SDKs sign, but takes it in the lower case that it has here.
			part.Header[name] = r.Header.Values(name)
		}
	}
	return part
}

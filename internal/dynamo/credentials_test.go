package dynamo_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
)

// useRole makes AWS_PROFILE a role with an MFA device. Its STS takes the code 123456, and grants credentials
// that have already expired.
func useRole(t *testing.T) {
	sts := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("TokenCode") != "123456" || r.FormValue("SerialNumber") != "my-device" {
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprint(w,
				`<ErrorResponse><Error><Code>AccessDenied</Code><Message>wrong code</Message></Error></ErrorResponse>`)
			return
		}
		fmt.Fprint(w, `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>role</AccessKeyId><SecretAccessKey>dummy</SecretAccessKey>
			<SessionToken>dummy</SessionToken><Expiration>2001-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>`)
	}))
	t.Cleanup(sts.Close)
	const profiles = "[profile me]\naws_access_key_id = dummy\naws_secret_access_key = dummy\n" +
		"[profile prod]\nregion = eu-west-1\nsource_profile = me\nrole_arn = arn:aws:iam::111122223333:role/admin\nmfa_serial = my-device\n"
	file := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(file, []byte(profiles), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, setting := range map[string]string{
		"AWS_CONFIG_FILE": file, "AWS_PROFILE": "prod", "AWS_ENDPOINT_URL_STS": sts.URL, "AWS_ACCESS_KEY_ID": "",
		"AWS_SECRET_ACCESS_KEY": "",
	} {
		t.Setenv(name, setting)
	}
}

func TestAProfileWithMFA(t *testing.T) {
	useRole(t)
	s := newServer(t)
	_, err := executor.Open(t.Context(), executor.Options{Endpoint: s.url})
	wantError(t, err, diag.Remote, "needs a code from the MFA device my-device")

	var code atomic.Value
	code.Store("123456")
	db, err := executor.Open(t.Context(), executor.Options{Endpoint: s.url, MFACode: func(string) (string, error) {
		return code.Load().(string), nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	if want := "prod@" + strings.TrimPrefix(s.url, "http://"); db.Location() != want {
		t.Errorf("the location is %s, want %s", db.Location(), want)
	}
	s.session = db.Session()
	s.must("DESCRIBE songs")

	code.Store("000000")
	_, err = s.session.Exec(t.Context(), addAPlay+oneTrack)
	wantError(t, err, diag.Remote, "nothing was sent")
	if text := err.Error(); strings.Contains(text, "taken effect") || !strings.Contains(text, "wrong code") {
		t.Errorf("got %s, want the cause and no doubt", text)
	}
}

func TestKeysThatOutrankAProfileAreShown(t *testing.T) {
	useRole(t)
	t.Setenv("AWS_ACCESS_KEY_ID", "dummy")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "dummy")
	db, err := executor.Open(t.Context(), executor.Options{Endpoint: newServer(t).url})
	if err != nil || !strings.HasPrefix(db.Location(), "env+prod@") {
		t.Errorf("got %v and %v, want env+prod", db, err)
	}
}

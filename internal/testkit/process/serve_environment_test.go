package process

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// decoyProfiles would each take an SDK elsewhere, for its credentials or for its tables.
const decoyProfiles = `[default]
endpoint_url = DECOY
ignore_configured_endpoint_urls = true
aws_access_key_id = mine
aws_secret_access_key = mine

[profile sso]
sso_start_url = DECOY
sso_region = eu-west-1
sso_account_id = 111111111111
sso_role_name = admin

[profile role]
role_arn = arn:aws:iam::111111111111:role/admin
source_profile = default
`

// The command is keyql itself, whose --aws leaves everything to the SDK's usual configuration.
// The server has a secret, so it answers only if the SDK has also taken the credentials meant for it.
func TestTheServedCommandReachesOnlyTheServer(t *testing.T) {
	for name, settings := range map[string]string{
		"the default profile": "",
		"single sign-on":      "AWS_PROFILE=sso",
		"a role":              "AWS_DEFAULT_PROFILE=role",
		"keys":                "AWS_ACCESS_KEY_ID=mine AWS_SECRET_ACCESS_KEY=mine AWS_SESSION_TOKEN=mine",
		"web identity":        "AWS_WEB_IDENTITY_TOKEN_FILE=.aws/config AWS_ROLE_ARN=arn:aws:iam::111111111111:role/a",
		"a container":         "AWS_CONTAINER_CREDENTIALS_FULL_URI=DECOY",
		"other endpoints":     "AWS_ENDPOINT_URL=DECOY AWS_ENDPOINT_URL_DYNAMODB=DECOY",
		"ignored endpoints":   "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS=true",
		"kinds of endpoint":   "AWS_USE_FIPS_ENDPOINT=true AWS_USE_DUALSTACK_ENDPOINT=true",
		"discovery":           "AWS_ENABLE_ENDPOINT_DISCOVERY=true",
	} {
		t.Run(name, func(t *testing.T) {
			decoy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				t.Errorf("the command sent %s %s", r.Method, r.RequestURI)
				w.WriteHeader(http.StatusForbidden)
			}))
			defer decoy.Close()
			home := t.TempDir()
			if err := os.Mkdir(filepath.Join(home, ".aws"), 0o700); err != nil {
				t.Fatal(err)
			}
			profiles := strings.ReplaceAll(decoyProfiles, "DECOY", decoy.URL)
			if err := os.WriteFile(filepath.Join(home, ".aws", "config"), []byte(profiles), 0o600); err != nil {
				t.Fatal(err)
			}

			cmd := exec.CommandContext(t.Context(), "keyql", "serve", "--port", "0", "--db", "songs.db",
				"-c", "CREATE TABLE songs (title STRING PARTITION KEY); INSERT INTO songs VALUES ('Rain')",
				"--", "keyql", "--aws", "--format", "jsonl", "-c", "SELECT * FROM songs")
			// As the proxy too, the decoy would catch a request for AWS before it left this machine.
			settings += " KEYQL_SECRET=sesame HTTP_PROXY=DECOY HTTPS_PROXY=DECOY AWS_EC2_METADATA_SERVICE_ENDPOINT=DECOY"
			cmd.Env = strings.Fields(strings.ReplaceAll(settings, "DECOY", decoy.URL))
			cmd.Env = append(cmd.Env, "HOME="+home, "PATH="+os.Getenv("PATH"))
			cmd.Dir = home
			if output, err := cmd.CombinedOutput(); err != nil ||
				!strings.Contains(string(output), `{"title":"Rain"}`) {
				t.Errorf("got %v and:\n%s", err, output)
			}
		})
	}
}

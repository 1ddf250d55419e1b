package cli

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/keyql/keyql/internal/serve"
	"github.com/keyql/keyql/internal/wire/api"
)

// dummy is an access key's ID that AWS never issues, so whatever it signs is refused there.
const dummy = serve.DefaultKey

// withheld are the starts of the names of variables that the command does not inherit.
// Other names that start with AWS_ may well be the application's own.
var withheld = []string{
	// Keys and tokens, in the spellings of old and new SDKs.
	"AWS_ACCESS_KEY", "AWS_SECRET_ACCESS_KEY", "AWS_SECRET_KEY", "AWS_SESSION_TOKEN", "AWS_SECURITY_TOKEN",
	"AMAZON_ACCESS_KEY", "AMAZON_SECRET_ACCESS_KEY", "AMAZON_SESSION_TOKEN", "AWS_BEARER_TOKEN", secretVariable,
	// Ways to get them.
	"AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AWS_CREDENTIAL_", "AWS_SSO_", "AWS_LOGIN_CACHE_DIRECTORY",
	"AWS_WEB_IDENTITY_", "AWS_ROLE_ARN", "AWS_ROLE_SESSION_NAME", "AWS_CONTAINER_", "AWS_EC2_METADATA_",
	// Settings that choose another endpoint, or with which an SDK refuses ours.
	"AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "AWS_ENABLE_ENDPOINT_DISCOVERY", "AWS_ENDPOINT_DISCOVERY_ENABLED",
	"AWS_USE_FIPS_ENDPOINT", "AWS_USE_DUALSTACK_ENDPOINT", "AWS_ACCOUNT_ID_ENDPOINT_MODE",
}

// environment is keyql's own, with AWS's SDKs pointed at the server and cut off from the user's credentials.
// So a client that ignores the endpoint is refused by AWS, and reaches no real table.
// The secret is empty for an open server. Of two variables with one name, the later counts.
func environment(ctx context.Context, endpoint *url.URL, secret string) []string {
	region, unproxied := configuredRegion(ctx), noProxy(endpoint.Hostname())
	variables := append(slices.DeleteFunc(os.Environ(), isWithheld),
		"AWS_ENDPOINT_URL="+endpoint.String(),
		"AWS_ENDPOINT_URL_DYNAMODB="+endpoint.String(),
		"AWS_ENDPOINT_URL_DYNAMODB_STREAMS="+endpoint.String(),
		"NO_PROXY="+unproxied,
		"no_proxy="+unproxied,

		"AWS_ACCESS_KEY_ID="+dummy,
		"AWS_SECRET_ACCESS_KEY="+cmp.Or(secret, dummy),
		"AWS_ACCOUNT_ID="+api.Account,
		"AWS_REGION="+region,
		"AWS_DEFAULT_REGION="+region,

		// Left unset, these would mean the usual files and the instance's role.
		"AWS_CONFIG_FILE="+os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE="+os.DevNull,
		"AWS_SDK_LOAD_CONFIG=1",                    // without which version 2 for JavaScript ignores those two
		"AWS_CREDENTIAL_PROFILES_FILE="+os.DevNull, // version 1 for Java
		"BOTO_CONFIG="+os.DevNull,
		"AWS_EC2_METADATA_DISABLED=true",
	)
	if secret != "" {
		variables = append(variables, secretVariable+"="+secret)
	}
	return variables
}

func isWithheld(variable string) bool {
	variable = strings.ToUpper(variable) // as Windows reads it
	return slices.ContainsFunc(withheld, func(start string) bool { return strings.HasPrefix(variable, start) })
}

// configuredRegion is all that the command gets of the user's profile. It fetches no credentials.
func configuredRegion(ctx context.Context) string {
	// Any region will do for the server, so a configuration that cannot be read stops nothing.
	env, _ := config.NewEnvConfig()
	files := func(o *config.LoadSharedConfigOptions) {
		o.ConfigFiles = []string{cmp.Or(env.SharedConfigFile, config.DefaultSharedConfigFilename())}
		o.CredentialsFiles = []string{cmp.Or(env.SharedCredentialsFile, config.DefaultSharedCredentialsFilename())}
	}
	profile, _ := config.LoadSharedConfigProfile(ctx, cmp.Or(env.SharedConfigProfile, "default"), files)
	return cmp.Or(env.Region, profile.Region, "us-east-1")
}

// noProxy adds a host to those that are reached directly. The proxy stays, for whatever else the command fetches.
func noProxy(host string) string {
	var hosts []string
	for entry := range strings.SplitSeq(os.Getenv("no_proxy")+","+os.Getenv("NO_PROXY")+","+host, ",") {
		entry = strings.TrimSpace(entry)
		if entry == "*" { // many programs know it only when it stands alone
			return entry
		}
		if entry != "" && !slices.Contains(hosts, entry) {
			hosts = append(hosts, entry)
		}
	}
	return strings.Join(hosts, ",")
}

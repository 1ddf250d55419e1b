package cli

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/aws/aws-sdk-go-v2/config"
)

// environment is keyql's own, with AWS's SDKs pointed at the server. They send nothing
// without credentials and a region, so it makes those up if the user has none.
func environment(ctx context.Context, url string) []string {
	variables := append(os.Environ(), "AWS_ENDPOINT_URL_DYNAMODB="+url, "AWS_ENDPOINT_URL_DYNAMODB_STREAMS="+url)
	env, profile, err := readAWSConfiguration(ctx)
	if err != nil {
		return variables // something is configured, and the program's SDK is the judge of it
	}
	if !hasCredentials(env, profile) {
		variables = append(variables, "AWS_ACCESS_KEY_ID=keyql", "AWS_SECRET_ACCESS_KEY=keyql")
	}
	if env.Region == "" && profile.Region == "" {
		variables = append(variables, "AWS_REGION=us-east-1", "AWS_DEFAULT_REGION=us-east-1")
	}
	return variables
}

// readAWSConfiguration reads variables and files. It fetches no credentials.
func readAWSConfiguration(ctx context.Context) (config.EnvConfig, config.SharedConfig, error) {
	env, err := config.NewEnvConfig()
	if err != nil {
		return env, config.SharedConfig{}, err
	}
	profile, err := config.LoadSharedConfigProfile(ctx, cmp.Or(env.SharedConfigProfile, "default"), func(o *config.LoadSharedConfigOptions) {
		o.ConfigFiles = []string{cmp.Or(env.SharedConfigFile, config.DefaultSharedConfigFilename())}
		o.CredentialsFiles = []string{cmp.Or(env.SharedCredentialsFile, config.DefaultSharedCredentialsFilename())}
	})
	if _, absent := errors.AsType[config.SharedConfigProfileNotExistError](err); absent {
		err = nil
	}
	return env, profile, err
}

func hasCredentials(env config.EnvConfig, profile config.SharedConfig) bool {
	return cmp.Or(
		env.Credentials.AccessKeyID, env.WebIdentityTokenFilePath, env.ContainerCredentialsEndpoint, env.ContainerCredentialsRelativePath,
		profile.Credentials.AccessKeyID, profile.RoleARN, profile.CredentialProcess, profile.SSOSessionName, profile.SSOStartURL, profile.LoginSession,
	) != ""
}

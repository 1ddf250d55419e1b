package dynamo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
)

// signer marks a failure to get credentials, which would otherwise pass for a lost answer or a refusal of DynamoDB's.
type signer struct{ aws.CredentialsProvider }

// unsignedError does not unwrap, as its cause may be the answer of another service.
type unsignedError struct{ cause error }

func (e unsignedError) Error() string { return cmp.Or(errors.Unwrap(e.cause), e.cause).Error() }

func (s signer) Retrieve(ctx context.Context) (aws.Credentials, error) {
	credentials, err := s.CredentialsProvider.Retrieve(ctx)
	if err != nil {
		return credentials, unsignedError{err}
	}
	return credentials, nil
}

// isUnsigned reports whether a request was never sent, for want of credentials.
func isUnsigned(err error) bool { return errors.As(err, new(unsignedError)) }

// askForMFA lets a role that has an MFA device be assumed.
func (o Options) askForMFA(role *stscreds.AssumeRoleOptions) {
	if role.SerialNumber == nil {
		return
	}
	device := *role.SerialNumber
	role.Duration = cmp.Or(role.Duration, time.Hour) // the SDK's default would ask every 15 minutes
	role.TokenProvider = func() (string, error) {
		if o.MFACode == nil {
			return "", fmt.Errorf("the profile needs a code from the MFA device %s, and Options.MFACode is not set", device)
		}
		return o.MFACode(device)
	}
}

// profileOf names the profile that was chosen, if any, and says so if keys in the environment outrank its own.
func profileOf(settings aws.Config, options Options) string {
	for _, source := range settings.ConfigSources {
		env, ok := source.(config.EnvConfig)
		switch {
		case !ok || options.Profile != "" || env.SharedConfigProfile == "":
		case env.Credentials.HasKeys():
			return "env+" + env.SharedConfigProfile
		default:
			return env.SharedConfigProfile
		}
	}
	return options.Profile
}

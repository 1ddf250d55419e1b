// Package dynamo is the back end that keeps tables in DynamoDB, or in a server that speaks its API.
package dynamo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodbstreams"
	"github.com/aws/smithy-go/logging"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/fault"
)

// Options says where DynamoDB is. What it leaves empty comes from the SDK's usual sources.
type Options struct {
	Profile, Region string
	Endpoint        string // the URL of a compatible server
	ReadOnly        bool
	// MFACode gets the present code of a profile's MFA device. It may be nil.
	MFACode func(device string) (string, error)
}

const (
	dialTimeout    = 3 * time.Second
	requestTimeout = 20 * time.Second
	// anyRegion signs the requests to a compatible server, which seldom cares.
	anyRegion = "us-east-1"
)

// openTimeout bounds the first request. It is a variable for the tests.
var openTimeout = 5 * time.Second

type client struct {
	api      *dynamodb.Client        // reached only through call
	streams  *dynamodbstreams.Client // the same
	location string
	readOnly bool

	mu      sync.Mutex
	tables  map[string]known
	written map[string]*writeLog // by table
}

// Open connects, and sends one request to see that the server and the credentials are good.
func Open(ctx context.Context, options Options) (backend.Remote, error) {
	settings, err := loadSettings(ctx, options)
	if err != nil {
		return nil, err
	}
	settings.Credentials = signer{settings.Credentials}
	c := &client{readOnly: options.ReadOnly, tables: map[string]known{}, written: map[string]*writeLog{}}
	c.api = dynamodb.NewFromConfig(settings, func(o *dynamodb.Options) {
		o.Retryer, o.RetryMaxAttempts = aws.NopRetryer{}, 0 // call decides what is safe to send again
		if options.Endpoint != "" {
			o.BaseEndpoint = &options.Endpoint
		}
		if o.BaseEndpoint != nil {
			o.Region = cmp.Or(o.Region, anyRegion)
		}
	})
	c.streams = dynamodbstreams.NewFromConfig(settings, func(o *dynamodbstreams.Options) {
		o.Retryer, o.RetryMaxAttempts = aws.NopRetryer{}, 0
		tables := c.api.Options()
		o.Region, o.BaseEndpoint = tables.Region, cmp.Or(tables.BaseEndpoint, o.BaseEndpoint)
	})
	c.location, err = locate(c.api.Options(), profileOf(settings, options))
	if err != nil {
		return nil, err
	}
	if _, err := settings.Credentials.Retrieve(ctx); err != nil {
		return nil, diag.New(diag.Remote, "found no usable AWS credentials: %s", innermost(err)).
			WithHint("name a profile with --profile, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; " +
				"a local server takes any")
	}
	if err := c.greet(ctx); err != nil {
		return nil, err
	}
	return c, nil
}

func loadSettings(ctx context.Context, options Options) (aws.Config, error) {
	transport := awshttp.NewBuildableClient().WithTimeout(requestTimeout).
		WithDialerOptions(func(d *net.Dialer) { d.Timeout = dialTimeout })
	settings, err := config.LoadDefaultConfig(ctx,
		config.WithSharedConfigProfile(options.Profile), config.WithRegion(options.Region),
		config.WithAssumeRoleCredentialOptions(options.askForMFA), config.WithHTTPClient(transport),
		config.WithLogger(logging.Nop{}))
	if missing, ok := errors.AsType[config.SharedConfigProfileNotExistError](err); ok {
		return settings, diag.New(diag.Remote, "the AWS configuration has no profile %s", missing.Profile).
			WithHint("aws configure list-profiles shows those it has")
	}
	if err != nil {
		return settings, diag.New(diag.Remote, "cannot load the AWS configuration: %w", err)
	}
	return settings, nil
}

// locate names the profile, and the server or, for AWS itself, the region.
func locate(resolved dynamodb.Options, profile string) (string, error) {
	switch {
	case resolved.BaseEndpoint != nil:
		u, err := url.Parse(*resolved.BaseEndpoint)
		if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return "", diag.New(diag.Remote, "the endpoint %s is not a URL such as http://localhost:8000",
				*resolved.BaseEndpoint)
		}
		return strings.TrimPrefix(profile+"@"+u.Host, "@"), nil
	case resolved.Region == "":
		return "", diag.New(diag.Remote, "no AWS region is set").
			WithHint("give one with --region, such as --region eu-west-1")
	}
	return cmp.Or(profile, "aws") + "@" + resolved.Region, nil
}

func (c *client) greet(ctx context.Context) error {
	brief, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	_, err := call(brief, c, c.api.ListTables, &dynamodb.ListTablesInput{Limit: new(int32(1))}, account{})
	switch {
	case errors.Is(err, fault.ErrDenied), errors.Is(err, diag.Throttled):
		return nil // the service knows the caller, who may have a right to some tables
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
		return diag.New(diag.Remote, "no answer from DynamoDB at %s within %s", c.location, openTimeout).
			WithHint(addressHint)
	case err != nil:
		return diag.From(err, diag.Cancelled)
	}
	return nil
}

func (c *client) Location() string { return c.location }

func (*client) Close() error { return nil }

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
			return "", fmt.Errorf("the profile needs a code from the MFA device %s, and Options.MFACode is not set",
				device)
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

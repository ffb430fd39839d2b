// Package awsestate builds the networks, groups and VMs that tests and the demo
// start from, and makes the edits that a person might make by hand. It uses the
// real SDK, and builds the same estate in moto as in package awssim.
package awsestate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/selvage-project/selvage/test/sim/pipenet"
)

// A Target is one region of one account in a local stand-in for AWS.
type Target struct {
	Endpoint    string
	Region      string
	Credentials aws.Credentials
	HTTPClient  aws.HTTPClient // Optional.
}

// Config returns an SDK configuration that takes nothing from the environment.
// It fails without an endpoint, since the SDK would then call AWS itself.
func (t Target) Config() (aws.Config, error) {
	if t.Endpoint == "" || t.Region == "" || !t.Credentials.HasKeys() {
		return aws.Config{}, errors.New("a target needs an endpoint, a region and credentials")
	}
	if t.HTTPClient == nil {
		t.HTTPClient = &http.Client{Transport: pipenet.Buffered(http.DefaultTransport)}
	}
	return aws.Config{
		BaseEndpoint: &t.Endpoint,
		Region:       t.Region,
		Credentials:  credentials.StaticCredentialsProvider{Value: t.Credentials},
		HTTPClient:   t.HTTPClient,
	}, nil
}

// An Estate edits a Target.
type Estate struct {
	// EC2 is the estate's client, for reads and for calls that have no method here.
	EC2 *ec2.Client
}

// New returns the estate at a target. It makes no calls.
func New(t Target) (*Estate, error) {
	cfg, err := t.Config()
	if err != nil {
		return nil, err
	}
	return &Estate{EC2: ec2.NewFromConfig(cfg)}, nil
}

// Tag adds or overwrites tags of any EC2 resource.
func (e *Estate) Tag(ctx context.Context, id string, tags map[string]string) error {
	_, err := e.EC2.CreateTags(ctx, &ec2.CreateTagsInput{Resources: []string{id}, Tags: sdkTags(tags)})
	return wrap(err, "tag", id)
}

// Untag removes tags of any EC2 resource.
func (e *Estate) Untag(ctx context.Context, id string, keys ...string) error {
	if len(keys) == 0 {
		return nil // To EC2, no keys means all of them.
	}
	in := &ec2.DeleteTagsInput{Resources: []string{id}}
	for _, key := range keys {
		in.Tags = append(in.Tags, types.Tag{Key: &key})
	}
	_, err := e.EC2.DeleteTags(ctx, in)
	return wrap(err, "untag", id)
}

func sdkTags(tags map[string]string) []types.Tag {
	var out []types.Tag
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		out = append(out, types.Tag{Key: &key, Value: new(tags[key])})
	}
	return out
}

// tagsAtCreation adds the Name tag, unless name is empty.
func tagsAtCreation(resource types.ResourceType, name string, tags map[string]string) []types.TagSpecification {
	all := map[string]string{}
	maps.Copy(all, tags)
	if name != "" {
		all["Name"] = name
	}
	if len(all) == 0 {
		return nil
	}
	return []types.TagSpecification{{ResourceType: resource, Tags: sdkTags(all)}}
}

// wrap says what was being tried, and passes nil through.
func wrap(err error, verb, object string) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot %s %s: %w", verb, object, err)
}

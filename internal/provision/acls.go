package provision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// CreateACLs adds the planned ACLs that the principal lacks.
func (p *Plan) CreateACLs(ctx context.Context, client *kgo.Client, dryRun bool) ([]Result, error) {
	held, failure, err := p.heldACLs(ctx, client)
	if err != nil || failure != nil {
		return failure, err
	}
	planned := p.bindings()
	outcomes := map[string]Result{}
	lacking := slices.DeleteFunc(slices.Clone(planned), func(b binding) bool { return held[identity(b)] })
	for batch := range slices.Chunk(lacking, batchSize) {
		answers := make([]kmsg.CreateACLsResponseResult, len(batch))
		if !dryRun {
			resp, err := (&kmsg.CreateACLsRequest{Creations: batch}).RequestWith(ctx, client)
			if err != nil || len(resp.Results) != len(batch) {
				return nil, errors.Join(errors.New("creating ACLs failed; run provision again"), err)
			}
			answers = resp.Results
		}
		for i, b := range batch {
			if name := resourceOf(b); outcomes[name].State != Failed {
				outcomes[name] = outcome(name, answers[i].ErrorCode, answers[i].ErrorMessage, dryRun)
			}
		}
	}
	var results []Result
	for _, b := range planned {
		results = append(results, cmp.Or(outcomes[resourceOf(b)], Result{Name: resourceOf(b), State: Exists}))
	}
	return slices.Compact(results), nil
}

type binding = kmsg.CreateACLsRequestCreation

func resourceOf(b binding) string {
	switch {
	case b.ResourceType == kmsg.ACLResourceTypeGroup:
		return "group " + b.ResourceName
	case b.ResourcePatternType == kmsg.ACLResourcePatternTypePrefixed:
		return "prefix " + b.ResourceName
	}
	return b.ResourceName
}

func identity(b binding) string {
	return fmt.Sprintln(b.ResourceType, b.ResourcePatternType, b.ResourceName, b.Operation)
}

func (p *Plan) heldACLs(ctx context.Context, client *kgo.Client) (held map[string]bool, failure []Result, err error) {
	resp, err := (&kmsg.DescribeACLsRequest{
		ResourceType: kmsg.ACLResourceTypeAny, ResourcePatternType: kmsg.ACLResourcePatternTypeAny,
		Principal: &p.Principal, Host: kmsg.StringPtr("*"), Operation: kmsg.ACLOperationAny, PermissionType: kmsg.ACLPermissionTypeAllow,
	}).RequestWith(ctx, client)
	if err != nil {
		return nil, nil, fmt.Errorf("listing ACLs: %w", err)
	}
	if resp.ErrorCode != 0 {
		return nil, []Result{outcome("every ACL", resp.ErrorCode, nil, false)}, nil
	}
	held = map[string]bool{}
	for _, r := range resp.Resources {
		for _, acl := range r.ACLs {
			held[identity(binding{ResourceType: r.ResourceType, ResourcePatternType: r.ResourcePatternType, ResourceName: r.ResourceName, Operation: acl.Operation})] = true
		}
	}
	return held, nil, nil
}

package rig

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// A Resource is what an ACL is about.
type Resource struct {
	kind    kmsg.ACLResourceType
	pattern kmsg.ACLResourcePatternType
	name    string
}

// Topic is the one topic of that name.
func Topic(name string) Resource {
	return Resource{kmsg.ACLResourceTypeTopic, kmsg.ACLResourcePatternTypeLiteral, name}
}

// TopicsUnder is every topic whose name starts with prefix.
func TopicsUnder(prefix string) Resource {
	return Resource{kmsg.ACLResourceTypeTopic, kmsg.ACLResourcePatternTypePrefixed, prefix}
}

// GroupsUnder is every consumer group whose id starts with prefix.
func GroupsUnder(prefix string) Resource {
	return Resource{kmsg.ACLResourceTypeGroup, kmsg.ACLResourcePatternTypePrefixed, prefix}
}

// WholeCluster is the cluster itself.
func WholeCluster() Resource {
	return Resource{kmsg.ACLResourceTypeCluster, kmsg.ACLResourcePatternTypeLiteral, "kafka-cluster"}
}

// ACLs returns all the ACLs of a user, each as in "ALLOW READ TOPIC LITERAL name from *".
func (c *Cluster) ACLs(t testing.TB, user User) (acls []string) {
	t.Helper()
	response := c.ask(t, &kmsg.DescribeACLsRequest{
		Version:             2,
		ResourceType:        kmsg.ACLResourceTypeAny,
		ResourcePatternType: kmsg.ACLResourcePatternTypeAny,
		Principal:           new(user.principal()),
		Operation:           kmsg.ACLOperationAny,
		PermissionType:      kmsg.ACLPermissionTypeAny,
	}).(*kmsg.DescribeACLsResponse)
	require.NoError(t, kerr.ErrorForCode(response.ErrorCode))
	for _, on := range response.Resources {
		for _, acl := range on.ACLs {
			acls = append(acls, fmt.Sprintf("%s %s %s %s %s from %s",
				acl.PermissionType, acl.Operation, on.ResourceType, on.ResourcePatternType, on.ResourceName, acl.Host))
		}
	}
	return acls
}

// Allow grants a user some operations, and waits until every broker knows of them.
func (c *Cluster) Allow(t testing.TB, user User, resource Resource, operations ...kmsg.ACLOperation) {
	t.Helper()
	request := &kmsg.CreateACLsRequest{Version: 2}
	for _, operation := range operations {
		request.Creations = append(request.Creations, kmsg.CreateACLsRequestCreation{
			ResourceType:        resource.kind,
			ResourcePatternType: resource.pattern,
			ResourceName:        resource.name,
			Principal:           user.principal(),
			Host:                "*",
			Operation:           operation,
			PermissionType:      kmsg.ACLPermissionTypeAllow,
		})
	}
	for i, result := range c.ask(t, request).(*kmsg.CreateACLsResponse).Results {
		require.NoError(t, kerr.ErrorForCode(result.ErrorCode))
		for _, b := range c.running() {
			Eventually(t, func() error { return b.checkKnows(request.Creations[i]) })
		}
	}
}

func (b *Broker) checkKnows(acl kmsg.CreateACLsRequestCreation) error {
	response, err := b.ask(&kmsg.DescribeACLsRequest{
		Version:             2,
		ResourceType:        acl.ResourceType,
		ResourcePatternType: acl.ResourcePatternType,
		ResourceName:        &acl.ResourceName,
		Principal:           &acl.Principal,
		Operation:           acl.Operation,
		PermissionType:      acl.PermissionType,
	})
	if err != nil {
		return err
	}
	if len(response.(*kmsg.DescribeACLsResponse).Resources) == 0 {
		return fmt.Errorf("broker %d lacks the ACL %+v", b.ID, acl)
	}
	return nil
}

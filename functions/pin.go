package functions

import (
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"
)

// pinClaims ties a response that claims anything to the version of the XR that
// it is about.
//
// Crossplane reads the XR again as it writes the status, and stamps conditions
// with the generation that it then finds. So an edit that lands during a call
// would be Ready before anything has seen it. With a resource version in it, that
// write is a conflict instead, and Crossplane starts over. A response that claims
// nothing is not pinned, as composing a new resource itself changes the XR.
func pinClaims(rsp *fnv1.RunFunctionResponse, resourceVersion string) {
	xr := rsp.GetDesired().GetComposite()
	claims := xr.GetReady() == fnv1.Ready_READY_TRUE || slices.ContainsFunc(rsp.GetConditions(), func(c *fnv1.Condition) bool {
		return c.GetStatus() == fnv1.Status_STATUS_CONDITION_TRUE
	})
	if fields := xr.GetResource().GetFields(); claims && fields != nil && resourceVersion != "" {
		fields["metadata"] = structpb.NewStructValue(&structpb.Struct{Fields: map[string]*structpb.Value{
			"resourceVersion": structpb.NewStringValue(resourceVersion),
		}})
	}
}

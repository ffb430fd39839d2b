package vsphere

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/vmware/govmomi/fault"
	"github.com/vmware/govmomi/vapi/rest"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/internal/cloud"
)

// explain turns an error of govmomi's into one that is fit for a status.
func explain(err error) *cloud.Error {
	if e, ok := errors.AsType[*cloud.Error](err); ok {
		return e
	}
	switch {
	case wrongPassword(err):
		return cloud.Refusalf(cloudv1.ReasonInvalidCredentials, "vCenter refuses the user name or the password. Correct the Secret.")
	case fault.Is(err, &types.NoPermission{}) || rest.IsStatusError(err, http.StatusForbidden):
		return cloud.Refusalf(cloudv1.ReasonAccessDenied, "vCenter denies access. Give the user the Read-only role on the root folder and all below it.")
	case fault.Is(err, &types.NotAuthenticated{}):
		return cloud.Refusalf(cloudv1.ReasonCloudError, "vCenter ended the login.")
	case soap.IsSoapFault(err):
		return cloud.Refusalf(cloudv1.ReasonCloudError, "vCenter answers with a fault: %s", soap.ToSoapFault(err).String)
	}
	if _, ok := errors.AsType[*url.Error](err); ok {
		return cloud.Unanswered("vCenter", err)
	}
	return cloud.Refusalf(cloudv1.ReasonCloudError, "The endpoint does not answer as a running vCenter does.")
}

func wrongPassword(err error) bool {
	return fault.Is(err, &types.InvalidLogin{}) || rest.IsStatusError(err, http.StatusUnauthorized)
}

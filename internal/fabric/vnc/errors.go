package vnc

import (
	"net/http"
	"strings"

	cloudv1 "github.com/selvage-project/selvage/apis/cloud/v1alpha1"
	"github.com/selvage-project/selvage/internal/cloud"
)

// maxQuoted bounds how much of a refusal goes into a status.
const maxQuoted = 240

// failure returns an error that is about the API, and not about one change.
func failure(reason cloudv1.Reason, message string) *cloud.Error {
	return &cloud.Error{Finding: cloudv1.Finding{Reason: reason, Message: message}}
}

// check returns the error of a call, or else that of its answer.
func check(a answer, err error) error {
	if err != nil {
		return err
	}
	switch a.status {
	case http.StatusOK:
		return nil
	case http.StatusUnauthorized:
		return failure(cloudv1.ReasonInvalidCredentials, "Contrail does not accept the sign-in. Check contrail.keystone in the provider config.")
	case http.StatusForbidden:
		return failure(cloudv1.ReasonAccessDenied, "Contrail denies access. Give the user the admin role.")
	case http.StatusPreconditionFailed:
		return cloud.Refusalf(cloudv1.ReasonQuotaExceeded, "A quota of project %s is used up. Raise it.", strings.Join(project, ":"))
	case http.StatusBadRequest, http.StatusConflict:
		text := strings.Join(strings.Fields(string(a.body)), " ")
		return cloud.Refusalf(cloudv1.ReasonCloudError, "Contrail refuses: %s", strings.ToValidUTF8(text[:min(len(text), maxQuoted)], ""))
	default:
		// The text may be a stack trace that holds the request.
		return cloud.Refusalf(cloudv1.ReasonCloudError, "Contrail answers %d %s.", a.status, http.StatusText(a.status))
	}
}

package awssim

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/aws/smithy-go"
)

// refuse returns an error as AWS would report it.
func refuse(code, format string, args ...any) error {
	return &smithy.GenericAPIError{Code: code, Message: fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) error {
	return refuse("InvalidParameterValue", format, args...)
}

func missing(parameter string) error {
	return refuse("MissingParameter", "The request needs the parameter %s", parameter)
}

func apiError(err error) *smithy.GenericAPIError {
	if e, ok := errors.AsType[*smithy.GenericAPIError](err); ok {
		return e
	}
	return &smithy.GenericAPIError{Code: "InternalError", Message: err.Error()}
}

func httpStatus(code string) int {
	switch code {
	case "AuthFailure":
		return http.StatusUnauthorized
	case "UnauthorizedOperation", "AccessDenied", "ExpiredToken", "InvalidClientTokenId",
		"MissingAuthenticationToken", "SignatureDoesNotMatch":
		return http.StatusForbidden
	case "DBInstanceNotFound":
		return http.StatusNotFound
	case "DryRunOperation":
		return http.StatusPreconditionFailed
	case "InternalError", "InternalFailure":
		return http.StatusInternalServerError
	case "RequestLimitExceeded", "ServiceUnavailable", "Unavailable":
		return http.StatusServiceUnavailable
	default:
		return http.StatusBadRequest
	}
}

package gcpsim

import (
	"fmt"
	"net/http"
)

// An apiError is the body of a refusal.
type apiError struct {
	Code    int         `json:"code"`
	Message string      `json:"message"`
	Errors  []errorItem `json:"errors"`
}

type errorItem struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

func refuse(status int, reason, format string, args ...any) *apiError {
	message := fmt.Sprintf(format, args...)
	return &apiError{status, message, []errorItem{{reason, message}}}
}

func invalid(field, format string, args ...any) *apiError {
	return refuse(http.StatusBadRequest, "invalid", "Invalid value for field 'resource.%s': %s", field, fmt.Sprintf(format, args...))
}

func notFound(resource string) *apiError {
	return refuse(http.StatusNotFound, "notFound", "The resource '%s' was not found", resource)
}

func exists(resource string) *apiError {
	return refuse(http.StatusConflict, "alreadyExists", "The resource '%s' already exists", resource)
}

func throttled() *apiError {
	return refuse(http.StatusForbidden, "rateLimitExceeded", "Rate Limit Exceeded")
}

func unmodelled(what string) *apiError {
	return refuse(http.StatusBadRequest, "notModelled", "The simulator does not model %s", what)
}

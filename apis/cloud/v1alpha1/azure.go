package v1alpha1

// AzureAccount holds the settings of an account that only Azure has.
type AzureAccount struct{}

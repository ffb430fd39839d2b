package aws

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	configv1 "github.com/selvage-project/selvage/apis/config/v1alpha1"
	"github.com/selvage-project/selvage/internal/cloud"
)

func TestParseCredentials(t *testing.T) {
	const pair = "aws_access_key_id = AKID\naws_secret_access_key = s3cr3t/+=\n"
	keys := aws.Credentials{AccessKeyID: "AKID", SecretAccessKey: "s3cr3t/+="}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("[default]\n" + pair)
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		file    string
		roles   []configv1.AssumeRole
		refusal string
	}{
		"Plain":              {file: "[default]\n" + pair},
		"FromNotepad":        {file: "\ufeff" + strings.ReplaceAll("[default]\n"+pair, "\n", "\r\n")},
		"FromPowerShell":     {file: utf16},
		"Untidy":             {file: "; ours\n\n[ Default ]\n  AWS_ACCESS_KEY_ID=\"AKID\" # old\n\tAws_Secret_Access_Key =  s3cr3t/+=  "},
		"NoHeading":          {file: pair},
		"TheOnlyProfile":     {file: "[123456789012_Admin]\n" + pair},
		"DefaultAmongOthers": {file: "[other]\naws_access_key_id = X\naws_secret_access_key = Y\n[default]\n" + pair},
		"ARoleFromAnotherProfile": {
			file:  "[profile Base]\n" + pair + "[default]\nrole_arn = arn:aws:iam::123456789012:role/r\nexternal_id = a:b\nsource_profile = Base\n",
			roles: []configv1.AssumeRole{{RoleARN: "arn:aws:iam::123456789012:role/r", ExternalID: "a:b"}},
		},
		"NoDefault":  {file: "[a]\n" + pair + "[b]\n" + pair, refusal: "none is named default"},
		"ACycle":     {file: "[default]\nsource_profile = a\n[a]\nsource_profile = default\n", refusal: "leads back"},
		"AProgram":   {file: "[default]\ncredential_process = /bin/true s3cr3t\n", refusal: "no credential_process"},
		"NotTheFile": {file: "Access key ID,Secret access key\nAKID,s3cr3t\n", refusal: "does not hold an AWS credentials file"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := parseCredentials(cloud.Config{Credentials: []byte(c.file)})
			if c.refusal != "" {
				if err == nil || !strings.Contains(err.Error(), c.refusal) || strings.Contains(err.Error(), "s3cr3t") {
					t.Fatalf("Got %v, want a refusal with %q and no secret.", err, c.refusal)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(credentialsFile{keys, c.roles}, got, cmp.AllowUnexported(got)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

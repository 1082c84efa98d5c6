package rpc

import (
	"fmt"
	"strings"
	"testing"
)

func TestConnectionStrings(t *testing.T) {
	t.Setenv("SPARK_CONNECT_AUTHENTICATE_TOKEN", "")
	for text, want := range map[string]string{
		"sc://cluster.test":                                "sc://cluster.test:15002 map[]",
		"sc://[::1]:9/;token=SECRET%3D":                    "sc://[::1]:9 map[Authorization:[Bearer SECRET=]]",
		"sc://localhost/;use_ssl=TRUE;x-team=a%20b;":       "sc://localhost:15002/;use_ssl=true map[X-Team:[a b]]",
		"sc://cluster.test:443/;token=SECRET==;user_id=me": "sc://cluster.test:443/;use_ssl=true map[Authorization:[Bearer SECRET==]]",
		"sc://localhost.test/;authorization=Basic SECRET":  "sc://localhost.test:15002/;use_ssl=true map[Authorization:[Basic SECRET]]",
	} {
		endpoint, err := ParseEndpoint(text)
		if err != nil {
			t.Fatal(text, err)
		}
		if got := fmt.Sprint(endpoint, " ", endpoint.headers()); got != want {
			t.Errorf("%s is %s, not %s", text, got, want)
		}
		if shown := fmt.Sprintf("%v %+v %#v", endpoint, *endpoint, *endpoint); strings.Contains(shown, "SECRET") {
			t.Error(shown)
		}
	}
}

func TestBadConnectionStringsAreRefusedAndNotQuoted(t *testing.T) {
	for text, reason := range map[string]string{
		"http://cluster.test/;token=SECRET":             "sc://",
		"sc://me:SECRET@cluster.test":                   "only a host",
		"sc://cluster.test/?token=SECRET":               "only a host",
		"sc://cluster.test/token=SECRET":                "only a host",
		"sc://:15002":                                   "only a host",
		"sc://cluster.test:99999":                       "port",
		"sc://cluster.test/;SECRET":                     "NAME=VALUE,",
		"sc://cluster.test/;token=SECRET%":              "percent-encoded",
		"sc://cluster.test/;token=SECRET%0A":            "printable",
		"sc://cluster.test/;use_ssl=yes":                "use_ssl",
		"sc://cluster.test/;use_ssl=false;token=SECRET": "without TLS",
		"sc://cluster.test/;session_id=SECRET":          "UUID",
	} {
		if _, err := ParseEndpoint(text); err == nil || !strings.Contains(err.Error(), reason) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestATokenInTheClearIsDialledOnlyToLoopback(t *testing.T) {
	if onlyLoopback("tcp", "127.0.0.1:1", nil) != nil || onlyLoopback("tcp", "192.0.2.1:1", nil) == nil {
		t.Error("the wrong address was let through")
	}
}

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		`Remote("sc://h/;token=SECRET;use_ssl=true")`:      `Remote("sc://h/;token=***;use_ssl=true")`,
		`url + ";TOKEN=SECRET"`:                            `url + ";TOKEN=***"`,
		`sc://h/;x-api-key=SECRET;authorization=Bearer S=`: `sc://h/;x-api-key=***;authorization=***`,
		`sc://h/?token=SECRET`:                             `sc://h/?token=***`,
		`Remote("sc://h/;token=" + os.Getenv("T"))`:        `Remote("sc://h/;token=" + os.Getenv("T"))`,
		`Sprintf("sc://h/;token=%s", t)`:                   `Sprintf("sc://h/;token=%s", t)`,
		`for i := 0;token=next() {}`:                       `for i := 0;token=next() {}`,
		`token := 1; key=2`:                                `token := 1; key=2`,
	} {
		if got := Redact(text); got != want {
			t.Errorf("%s became %s", text, got)
		}
	}
}

package mirrors

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"software.sslmate.com/src/go-pkcs12"

	"superagent/endpointagent/internal/egress"
)

// javaStore is the bundle in the form that Java reads.
const javaStore = "certificates.p12"

// javaBriefly turns off the optimising compiler, which costs a short run more than it saves.
const javaBriefly = "-XX:TieredStopAtLevel=1"

// javaDisplaced are the properties that a sandbox sets for itself.
var javaDisplaced = regexp.MustCompile(`(?i)proxy|user\.home|maven\.repo\.local|javax\.net\.ssl`)

// java sets the options of Maven and Gradle. A home in the cache moves both Maven's settings and its downloads there.
// It goes after the other tools: the proxy speaks for a host at which any of them has a login,
// and then Java must trust it.
func (o Owner) java(ctx context.Context, s *Settings) error {
	maven := append(o.javaOptions("MAVEN_OPTS"), "-Duser.home="+filepath.Join(anyCache, "maven"))
	gradle := o.javaOptions("GRADLE_OPTS")
	var err error
	if o.Intercepted || o.javaSetting("trustStore") != "" ||
		slices.ContainsFunc(s.Mirrors, func(m egress.Mirror) bool { return m.Authorization != "" }) {
		s.Certificates = distinct(append(s.Certificates, o.javaCertificates(ctx)...))
		var store []byte
		store, err = pkcs12.Passwordless.EncodeTrustStore(parsed(slices.Concat(s.Certificates, o.Authority)), "")
		s.Files = append(s.Files, File{javaStore, store})
		trust := "-Djavax.net.ssl.trustStore=" + filepath.Join(anyCache, javaStore)
		maven, gradle = append(maven, trust), append(gradle, trust)
	}
	s.Env = append(s.Env, "MAVEN_OPTS="+strings.Join(maven, " "), "GRADLE_OPTS="+strings.Join(gradle, " "),
		"MAVEN_USER_HOME="+filepath.Join(anyCache, "maven", ".m2"))
	return err
}

// javaOptions returns those in one of the owner's variables that a sandbox can use, and may see.
func (o Owner) javaOptions(variable string) []string {
	return slices.DeleteFunc(strings.Fields(o.get(variable)), func(option string) bool {
		return !strings.HasPrefix(option, "-X") && !strings.HasPrefix(option, "-D") ||
			javaDisplaced.MatchString(option) || login.MatchString(option)
	})
}

// javaSetting returns one of the owner's TLS properties.
func (o Owner) javaSetting(name string) (value string) {
	for option := range strings.FieldsSeq(o.get("MAVEN_OPTS")) {
		if v, found := strings.CutPrefix(option, "-Djavax.net.ssl."+name+"="); found {
			value = v
		}
	}
	return value
}

// javaCertificates returns those that the owner's Java trusts, if it will say.
func (o Owner) javaCertificates(ctx context.Context) []byte {
	keytool, store := "keytool", []string{"-cacerts"}
	if home := o.get("JAVA_HOME"); home != "" {
		keytool = filepath.Join(home, "bin", keytool)
	}
	if file := o.javaSetting("trustStore"); file != "" {
		store = []string{"-keystore", file}
	}
	password := o.javaSetting("trustStorePassword")
	if password != "" {
		store = append(store, "-storepass:env", "STORE_PASSWORD")
	}
	listed, _ := o.run(ctx, []string{"STORE_PASSWORD=" + password},
		append([]string{keytool, "-J" + javaBriefly, "-list", "-rfc"}, store...)...)
	return listed
}

func parsed(bundle []byte) (certificates []*x509.Certificate) {
	for block, rest := pem.Decode(bundle); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			certificates = append(certificates, certificate)
		}
	}
	return certificates
}

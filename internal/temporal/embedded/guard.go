package embedded

import (
	"encoding/base64"
	"os"
	"path/filepath"

	"go.temporal.io/sdk/contrib/envconfig"
	server "go.temporal.io/server/common/config"

	"superagent/internal/config"
	"superagent/internal/temporal/cluster"
)

// profileFile, in the data folder, tells Temporal's CLI where the server is and how to get in.
const profileFile = "temporal.toml"

// guard takes the data folder's credential, and leaves a profile that names it.
func (s *Server) guard() error {
	dir, err := filepath.Abs(s.options.DataDir)
	if err != nil {
		return err
	}
	if s.credential, err = cluster.Credential(dir); err != nil {
		return err
	}
	file := filepath.Join(dir, cluster.CredentialFile)
	profiles := envconfig.ClientConfig{Profiles: map[string]*envconfig.ClientConfigProfile{"default": {
		Address: s.address, Namespace: s.options.Namespace,
		TLS: &envconfig.ClientConfigTLS{ClientCertPath: file, ClientKeyPath: file, ServerCACertPath: file},
	}}}
	text, err := profiles.ToTOML(envconfig.ClientConfigToTOMLOptions{})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, profileFile), text, 0o600)
}

// mutualTLS guards every port. An authorizer would guard only the frontend's,
// and the history and matching services do as much for whoever reaches theirs.
func mutualTLS(credential config.TemporalTLS) server.RootTLS {
	if credential == (config.TemporalTLS{}) {
		return server.RootTLS{}
	}
	cert, key, ca := encode(credential.Cert), encode(credential.Key), []string{encode(credential.CA)}
	both := server.GroupTLS{
		Server: server.ServerTLS{CertData: cert, KeyData: key, ClientCAData: ca, RequireClientAuth: true},
		Client: server.ClientTLS{ServerName: host, RootCAData: ca},
	}
	return server.RootTLS{
		Frontend: both, Internode: both,
		SystemWorker: server.WorkerTLS{CertData: cert, KeyData: key, Client: both.Client},
	}
}

func encode(pem string) string { return base64.StdEncoding.EncodeToString([]byte(pem)) }

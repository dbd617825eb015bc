// Package cluster connects to a Temporal cluster, with nothing that Temporal Cloud forbids.
package cluster

import (
	"cmp"
	"fmt"
	"log/slog"
	"net/netip"
	"os"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"

	"superagent/internal/config"
	"superagent/internal/upkeep/encryption"
)

// fromEnvironment is the profile that leaves the choice to TEMPORAL_PROFILE, and needs no file.
const fromEnvironment = "env"

// Resolve fills in the address and the namespace from the profile, if the settings name one.
func Resolve(cfg config.Temporal) (config.Temporal, error) {
	p, err := profile(cfg)
	cfg.Address, cfg.Namespace = p.Address, p.Namespace
	return cfg, err
}

// Secrets returns the files and the values through which a profile gives its credentials. Some may be empty.
func Secrets(cfg config.Temporal) (files, values []string) {
	if cfg.Profile == "" {
		return nil, nil
	}
	p, _ := profile(cfg) // Dial has refused a bad one
	files = []string{cmp.Or(os.Getenv("TEMPORAL_CONFIG_FILE"), envconfig.DefaultConfigFilePath())}
	values = []string{p.APIKey}
	if p.TLS != nil {
		files, values = append(files, p.TLS.ClientKeyPath), append(values, string(p.TLS.ClientKeyData))
	}
	return files, values
}

// Dial does not connect yet, so that a process can start while Temporal is down. Metrics may be nil.
func Dial(cfg config.Temporal, logger *slog.Logger, metrics client.MetricsHandler) (client.Client, error) {
	p, err := profile(cfg)
	if err != nil {
		return nil, err
	}
	options, err := p.ToClientOptions(envconfig.ToClientOptionsRequest{})
	if err != nil {
		return nil, fmt.Errorf("temporal.tls: %w", err)
	}
	codec, err := encryption.New(cfg.Encryption.Keys)
	if err != nil {
		return nil, err
	}
	if codec != nil {
		options.DataConverter = converter.NewCodecDataConverter(converter.GetDefaultDataConverter(), codec)
		options.FailureConverter = temporal.NewDefaultFailureConverter(temporal.DefaultFailureConverterOptions{
			DataConverter: options.DataConverter, EncodeCommonAttributes: true,
		})
	}
	if address, err := netip.ParseAddrPort(p.Address); err == nil && address.Addr().IsLoopback() {
		options.ConnectionOptions.GrpcCompression = &client.GrpcCompressionNone{} // it would only cost time
	}
	options.Identity, options.Logger, options.MetricsHandler = identity, log.NewStructuredLogger(logger), metrics
	c, err := client.NewLazyClient(options)
	if err != nil {
		return nil, fmt.Errorf("connect to Temporal at %s: %w", p.Address, err)
	}
	return c, nil
}

// profile lays the settings over the profile that they name. Unless they name one, TEMPORAL_*
// is not read: those variables are often set for some other cluster.
func profile(cfg config.Temporal) (p envconfig.ClientConfigProfile, err error) {
	if cfg.Profile != "" {
		var options envconfig.LoadClientConfigProfileOptions
		if cfg.Profile != fromEnvironment {
			options.ConfigFileProfile = cfg.Profile
		}
		if p, err = envconfig.LoadClientConfigProfile(options); err != nil {
			return p, fmt.Errorf("temporal.profile: %w", err)
		}
		if cfg.Address+p.Address == "" {
			return p, fmt.Errorf("temporal.profile: %s names no address; set TEMPORAL_ADDRESS or temporal.address",
				cfg.Profile)
		}
	}
	p.Address, p.APIKey = cmp.Or(cfg.Address, p.Address), cmp.Or(cfg.APIKey, p.APIKey)
	if p.Namespace == "" || cfg.Namespace != client.DefaultNamespace {
		p.Namespace = cfg.Namespace
	}
	if t := cfg.TLS; t != (config.TemporalTLS{}) {
		p.TLS = &envconfig.ClientConfigTLS{
			ClientCertData: []byte(t.Cert), ClientKeyData: []byte(t.Key),
			ServerCACertData: []byte(t.CA), ServerName: t.ServerName,
		}
	}
	return p, nil
}

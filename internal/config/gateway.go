package config

import "strings"

// Gateway is where machines connect.
type Gateway struct {
	Addr string `mapstructure:"addr"`
	// PublicAddr is the host and port that machines dial, if that is not Addr.
	PublicAddr string `mapstructure:"public_addr"`
	// CertFile and KeyFile replace the self-made certificate with one that machines' systems trust.
	CertFile string `mapstructure:"cert_file"`
	KeyFile  string `mapstructure:"key_file"`
	// Plain leaves TLS to an ingress at PublicAddr.
	Plain bool `mapstructure:"plain"`
}

// SelfMade reports whether the gateway makes its own certificate, which machines pin.
func (g *Gateway) SelfMade() bool { return !g.Plain && g.CertFile == "" }

func (g *Gateway) check(p *problems) {
	p.address("gateway.addr", g.Addr)
	if g.PublicAddr != "" {
		p.address("gateway.public_addr", g.PublicAddr)
	}
	p.unless((g.CertFile == "") == (g.KeyFile == ""), "gateway.cert_file", "it and gateway.key_file go together")
	p.unless(!g.Plain || g.CertFile == "", "gateway.plain", "it leaves TLS to an ingress, so it takes no cert_file")
	p.unless(g.SelfMade() || g.PublicAddr != "", "gateway.public_addr",
		"it is needed with plain or cert_file, and must match the certificate")
}

// Machines is what the server does for machines.
type Machines struct {
	// Create and Remove are the shell commands that make a machine for one task, and take it away.
	Create string `mapstructure:"create"`
	Remove string `mapstructure:"remove"`
	// LendGit names the shared machines that may borrow git credentials.
	// "on-demand" stands for those that Create makes.
	LendGit []string `mapstructure:"lend_git"`
}

func (m *Machines) check(p *problems) {
	p.unless((m.Create == "") == (m.Remove == ""), "machines.create", "it and machines.remove go together")
	for i, name := range m.LendGit {
		m.LendGit[i] = strings.ToLower(strings.TrimSpace(name))
	}
}

package config

// Gateway is where machines connect.
type Gateway struct {
	Addr string `mapstructure:"addr"`
}

func (g *Gateway) check(p *problems) { p.address("gateway.addr", g.Addr) }

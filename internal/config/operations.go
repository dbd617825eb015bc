package config

import "time"

// Shutdown paces a server that has been told to stop.
type Shutdown struct {
	// Notice is how long readiness fails before anything else changes, for a load balancer to see.
	Notice time.Duration `mapstructure:"notice"`
	// Grace is how long model calls in flight then have to finish.
	Grace time.Duration `mapstructure:"grace"`
}

func (s Shutdown) check(p *problems) {
	const advice = "write it with a unit, such as 20s"
	p.unless(s.Notice == 0 || s.Notice >= time.Millisecond, "shutdown.notice", advice)
	p.unless(s.Grace == 0 || s.Grace >= time.Millisecond, "shutdown.grace", advice)
}

// Retention is how many days the store keeps things. Zero is for ever.
type Retention struct {
	TranscriptDays int `mapstructure:"transcript_days"`
	MessageDays    int `mapstructure:"message_days"`
}

func (r Retention) check(p *problems) {
	p.atLeast("retention.transcript_days", r.TranscriptDays, 0)
	p.atLeast("retention.message_days", r.MessageDays, 0)
	p.unless(r.MessageDays == 0 || (r.TranscriptDays != 0 && r.TranscriptDays <= r.MessageDays),
		"retention.transcript_days", "transcripts quote messages, so they cannot be kept for longer than message_days")
}

// Package pins keeps the connectors' libraries in go.mod until they are written.
package pins

import (
	_ "code.gitea.io/sdk/gitea"
	_ "github.com/disgoorg/disgo/gateway"
	_ "github.com/disgoorg/disgo/rest"
	_ "github.com/go-telegram/bot"
	_ "gitlab.com/gitlab-org/api/client-go/v3"
)

// Package pins keeps the connectors' libraries in go.mod until they are written.
package pins

import (
	_ "gitlab.com/gitlab-org/api/client-go/v3"
)

package work

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAMachineIsNamedOnlyByItsWholeName(t *testing.T) {
	assert.True(t, mentions("на ana-ноут, пожалуйста", "ana-ноут"))
	assert.True(t, mentions("在ana-laptop上运行", "ana-laptop"))
	assert.False(t, mentions("на ana-ноутбук", "ana-ноут"))
	assert.False(t, mentions("on ana-laptop-2", "ana-laptop"))
}

package native

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgpu/pkgpu/internal/gpu"
)

func TestChoices(t *testing.T) {
	var all []gpu.Adapter
	for _, info := range []gpu.Info{
		{ID: "broken:0", Name: "Broken"}, {ID: "ti:0", Name: "Card 70 Ti"}, {ID: "card:0", Name: "Card 70"}, {ID: "card:1", Name: "Card 70"},
		{ID: "soft:0", Name: "llvmpipe", Software: true},
	} {
		all = append(all, gpu.Adapter{Info: info, Open: func() (gpu.Device, error) {
			if info.Name == "Broken" {
				return nil, errors.New("it is broken")
			}
			return nil, nil
		}})
	}
	for choice, want := range map[Choice]string{
		{Hardware: true}:                                               "ti:0",
		{Software: true}:                                               "soft:0",
		{Hardware: true, ID: "card:1"}:                                 "card:1",
		{Hardware: true, Name: "card 70"}:                              "card:0",
		{Hardware: true, Name: "card"}:                                 "ti:0",
		{Hardware: true, Software: true, Name: "lavapipe"}:             "soft:0",
		{Hardware: true, ID: "card:1", Prefer: true}:                   "card:1",
		{Hardware: true, Software: true, ID: "gone", Prefer: true}:     "ti:0",
		{Hardware: true, Software: true, Name: "broken", Prefer: true}: "ti:0",
		{Software: true, ID: "card:1", Prefer: true}:                   "soft:0",
		{Hardware: true, ID: "soft:0"}:                                 "",
		{Hardware: true, ID: "card:2"}:                                 "",
		{Hardware: true, Name: "broken"}:                               "",
	} {
		_, got, err := choice.openOneOf(all)
		assert.Equal(t, want, got.ID, "%+v", choice)
		assert.Equal(t, want == "", errors.Is(err, gpu.ErrNoAdapter), "%+v", choice)
	}
	_, _, err := Choice{Hardware: true, Software: true, ID: "gone", Prefer: true}.openOneOf(all[4:])
	assert.ErrorIs(t, err, gpu.ErrNoAdapter, "a software adapter never stands in for a GPU")
}

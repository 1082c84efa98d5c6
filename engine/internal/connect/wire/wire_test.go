package wire

import (
	"encoding/hex"
	"math"
	"math/rand"
	"reflect"
	"testing"
	"testing/quick"
)

type inner struct {
	Flag  *bool   `pb:"1"`
	Ratio float32 `pb:"2"`
}

type outer struct {
	Number  int32             `pb:"1"`
	Text    string            `pb:"2"`
	Inner   *inner            `pb:"3"`
	Numbers []int64           `pb:"4"`
	Entries map[string]string `pb:"5"`
	Real    *float64          `pb:"1000"`
}

func TestBytesFollowTheEncodingGuide(t *testing.T) {
	for want, message := range map[string]*outer{
		"089601":                 {Number: 150},
		"08feffffffffffffffff01": {Number: -2},
		"120774657374696e67":     {Text: "testing"},
		"1a020800":               {Inner: &inner{Flag: new(false)}},
		"2a060a0161120162":       {Entries: map[string]string{"a": "b"}},
		"c13e0000000000000080":   {Real: new(math.Copysign(0, -1))},
	} {
		if got := hex.EncodeToString(Marshal(message)); got != want {
			t.Errorf("%+v is %s, not %s", message, got, want)
		}
	}
	var packed outer
	if err := Unmarshal([]byte{0x22, 3, 1, 0x8e, 2, 0x30, 9}, &packed); err != nil || !reflect.DeepEqual(packed, outer{Numbers: []int64{1, 270}}) {
		t.Errorf("a packed list and an unknown field gave %+v, %v", packed, err)
	}
}

func TestMessagesComeBackAndDamageNeverPanics(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	err := quick.Check(func(message outer) bool {
		var decoded outer
		data := Marshal(&message)
		same := Unmarshal(data, &decoded) == nil && reflect.DeepEqual(Marshal(&decoded), data) && decoded.Text == message.Text
		data[random.Intn(len(data))] = byte(random.Int())
		_ = Unmarshal(data[:random.Intn(len(data)+1)], &outer{})
		return same
	}, &quick.Config{Rand: random})
	if err != nil {
		t.Error(err)
	}
}

package wire

import (
	"bytes"
	"encoding"
	"fmt"
	"reflect"

	"github.com/facekern/facekern/internal/fault"
)

// Model is a pointer to one of our models, which can be marshalled.
type Model interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// models lets a pipeline load steps from packages that its own does not import. It is filled at start-up.
var models = map[string]reflect.Type{}

// Register records the type of model that is stored as the given kind.
func Register(kind string, model Model) { models[kind] = reflect.TypeOf(model) }

// AsModel returns v as a Model, if it is of a registered type.
func AsModel(v any) (Model, bool) {
	for _, registered := range models {
		if reflect.TypeOf(v) == registered {
			return v.(Model), true
		}
	}
	return nil, false
}

// Kind returns the kind that stored data claims to be, or "".
func Kind(data []byte) (kind string) {
	_, _ = fmt.Fscanf(bytes.NewReader(data), header, &kind, new(int))
	return kind
}

// Load decodes a model of any registered kind.
func Load(data []byte) (Model, error) {
	kind := Kind(data)
	registered, ok := models[kind]
	if !ok {
		return nil, fault.New(fault.ErrFormat, "this program has no model of the kind %q; import its package, or upgrade facekern", kind)
	}
	model := reflect.New(registered.Elem()).Interface().(Model)
	return model, model.UnmarshalBinary(data)
}

package randproj

import "github.com/facekern/facekern/internal/wire"

const projectionKind = "randproj.Projection"

func init() { wire.Register(projectionKind, new(Projection)) }

// MarshalBinary returns the kind, sizes and seed in a versioned, checksummed form. The error is ErrEmpty.
func (p *Projection) MarshalBinary() ([]byte, error) {
	if p == nil || p.entries == nil {
		return nil, errUninitialized
	}
	return wire.Marshal(projectionKind, p.spec)
}

// UnmarshalBinary replaces the projection by a stored one, drawing it again. The error is ErrFormat.
func (p *Projection) UnmarshalBinary(data []byte) error {
	var s spec
	if err := wire.Unmarshal(projectionKind, data, &s); err != nil {
		return err
	}
	drawn, err := New(s.Kind, s.In, s.Out, s.Seed)
	if err != nil {
		return wire.Damaged(projectionKind, err)
	}
	*p = *drawn
	return nil
}

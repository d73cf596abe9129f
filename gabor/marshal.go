package gabor

import "github.com/facekern/facekern/internal/wire"

// A bank with Wavelengths, Angles, Aspect or KeepMean is stored as listedKind, so that a release without those
// settings refuses it.
const bankKind, listedKind = "gabor.Bank", "gabor.ListedBank"

func init() {
	wire.Register(bankKind, new(Bank))
	wire.Register(listedKind, new(Bank))
}

type storedBank struct {
	Rows, Cols int
	Params     Params
}

// MarshalBinary returns the bank's settings in a versioned, checksummed form. The error is ErrEmpty.
func (b *Bank) MarshalBinary() ([]byte, error) {
	if err := b.check(); err != nil {
		return nil, err
	}
	kind := bankKind
	if b.params.needsListedKind() {
		kind = listedKind
	}
	return wire.Marshal(kind, storedBank{b.rows, b.cols, b.params})
}

// UnmarshalBinary replaces the bank by a stored one. The error is ErrFormat.
func (b *Bank) UnmarshalBinary(data []byte) error {
	var v storedBank
	kind := bankKind
	if wire.Kind(data) == listedKind {
		kind = listedKind
	}
	if err := wire.Unmarshal(kind, data, &v); err != nil {
		return err
	}
	bank, err := NewBank(v.Rows, v.Cols, v.Params)
	if err != nil {
		return wire.Damaged(bankKind, err)
	}
	*b = *bank
	return nil
}

package subspace

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/facekern/facekern/internal/fault"
	"github.com/facekern/facekern/internal/samples"
	"github.com/facekern/facekern/internal/wire"
)

// Pipeline is the fitted steps of a chain.
type Pipeline []Model

// Transform runs the rows of x through every step, and returns the first error of any.
func (p Pipeline) Transform(x mat.Matrix) (*mat.Dense, error) {
	y, err := transform(context.Background(), p, x)
	if err != nil {
		return nil, err
	} else if double, ok := y.(*mat.Dense); ok {
		return double, nil
	}
	single, err := samples.View("the features", y)
	if err == nil {
		err = samples.CheckResult[float64](single.Rows, single.Cols)
	}
	if err != nil {
		return nil, err
	}
	return samples.Dense(single.Float64()), nil
}

// transform applies one model, and keeps float32 features in float32. Our own models stop when ctx ends.
func transform(ctx context.Context, model Model, x mat.Matrix) (y mat.Matrix, err error) {
	cancellable := func(model any) mat.Matrix {
		if _, ours := wire.AsModel(model); ours && ctx.Done() != nil {
			if viewed, err := samples.View("x", x); err == nil {
				return new(viewed.Until(ctx))
			}
		}
		return x
	}
	switch model := model.(type) {
	case nil:
		return nil, errUnfitted
	case Pipeline:
		if len(model) == 0 {
			return nil, errUnfitted
		}
		for _, step := range model {
			if x, err = transform(ctx, step, x); err != nil {
				return nil, err
			}
		}
		return x, nil
	case Fixed32:
		if model.Model == nil {
			return nil, errUnfitted
		}
		return model.Model.Transform(cancellable(model.Model))
	}
	return model.Transform(cancellable(model))
}

const pipelineKind = "subspace.Pipeline"

// storedStep is a model of ours in its own stored form, or a caller's as a gob.
type storedStep struct {
	Data  []byte
	Other any
}

// MarshalBinary returns every step in one versioned, checksummed form. A step of a type of your own is
// stored by package encoding/gob, so that type must be given to gob.Register.
//
// Errors are ErrEmpty, and ErrSetting for a step that cannot be stored.
func (p Pipeline) MarshalBinary() ([]byte, error) {
	steps, err := p.appendStored(nil)
	if err != nil {
		return nil, err
	}
	data, err := wire.Marshal(pipelineKind, steps)
	if err != nil {
		return nil, fault.New(fault.ErrSetting, "a step of the pipeline cannot be stored; its type needs gob.Register: %v", err)
	}
	return data, nil
}

// appendStored flattens pipelines within the pipeline.
func (p Pipeline) appendStored(steps []storedStep) (_ []storedStep, err error) {
	if len(p) == 0 {
		return nil, errUnfitted
	}
	for _, model := range p {
		step := storedStep{Other: model}
		if single, ok := model.(Fixed32); ok {
			step.Other = single.Model
		}
		if inner, ok := model.(Pipeline); ok {
			if steps, err = inner.appendStored(steps); err != nil {
				return nil, err
			}
			continue
		}
		if step.Other == nil {
			return nil, errUnfitted
		} else if ours, ok := wire.AsModel(step.Other); ok {
			if step.Data, err = ours.MarshalBinary(); err != nil {
				return nil, err
			}
			step.Other = nil
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// UnmarshalBinary replaces the pipeline by a stored one. The program must import the package of each step,
// such as gabor or randproj. The error is ErrFormat.
func (p *Pipeline) UnmarshalBinary(data []byte) (err error) {
	var steps []storedStep
	if err := wire.Unmarshal(pipelineKind, data, &steps); err != nil {
		return err
	} else if len(steps) == 0 {
		return wire.Damaged(pipelineKind, "it has no step")
	}
	loaded := make(Pipeline, len(steps))
	for i, step := range steps {
		if step.Other == nil {
			if step.Other, err = wire.Load(step.Data); err != nil {
				return fmt.Errorf("step %d of %d: %w", i+1, len(steps), err)
			}
		}
		switch model := step.Other.(type) {
		case Model:
			loaded[i] = model
		case Model32:
			loaded[i] = Fixed32{model}
		default:
			return wire.Damaged(pipelineKind, fmt.Sprintf("step %d is not a model", i+1))
		}
	}
	*p = loaded
	return nil
}
